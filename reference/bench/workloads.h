// The work that the benchmarks give to the reference target and decoder.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "pipecheck/target/profiler.h"
#include "reference/wire/decoder.h"

namespace pipecheck::bench {

inline constexpr std::size_t kEventBytes = 64;  // An event message and its link.
inline constexpr std::size_t kLayers = 10;
inline constexpr Duration kPatience = std::chrono::minutes(1);

// Throws unless `holds`, so that no figure is printed for work that was not done.
void Require(bool holds, const char* what);

// A profiler that loses nothing, and whose host only acknowledges. What it sends is appended to
// `sent`, or thrown away.
std::unique_ptr<Profiler> MakeSinkProfiler(Bytes* sent = nullptr);

// Records that many events with their timestamps given.
void RecordEvents(target::Timeline& timeline, std::size_t count);

// kLayers layers between an input and an output, profiled as Arm NN profiles them.
class Network {
 public:
  explicit Network(target::Timeline& timeline);
  // 103 messages, and a label and a link for each property.
  void RunInference(std::size_t properties = 0) const;

 private:
  target::Timeline& timeline_;
  target::EntityRef network_;
  std::vector<target::EntityRef> workloads_;
};

// A target's whole stream for that many inferences of a Network.
Bytes RecordInferences(std::size_t count);

struct MessageCounter : MessageVisitor {
  void OnLabel(const LabelView& /*label*/, MessagePlace /*place*/) override { ++messages; }
  void OnEntity(const Entity& /*entity*/, MessagePlace /*place*/) override { ++messages; }
  void OnEventClass(const EventClass& /*kind*/, MessagePlace /*place*/) override { ++messages; }
  void OnRelationship(const Relationship& /*link*/, MessagePlace /*place*/) override { ++messages; }
  void OnEvent(const Event& /*event*/, MessagePlace /*place*/) override {
    ++messages;
    ++events;
  }

  std::size_t messages = 0;
  std::size_t events = 0;
};

// Frames and decodes a target's stream, and calls `after_packet` as it goes.
void DecodeStream(
    ByteView stream, MessageVisitor& visitor, const std::function<void()>& after_packet = [] {});

}  // namespace pipecheck::bench
