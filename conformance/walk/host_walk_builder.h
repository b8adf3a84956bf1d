// Writes a walk for a host, step by step. Each target in it has a connection of its own.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "conformance/walk/sample_target.h"
#include "conformance/walk/script.h"
#include "reference/wire/encoder.h"

namespace pipecheck::conformance {

class HostWalkBuilder;

// Adds the steps of one target. Those that it gives are valid until the next is added.
class TargetSteps {
 public:
  TargetSteps(HostWalkBuilder& walk, std::uint32_t connection, ByteOrder order)
      : walk_(&walk), connection_(connection), encoder_(order) {}

  Step& Greet(const Metadata& metadata = SampleMetadata(), const Layout& layout = {});
  Step& Send(const Packet& packet, const Layout& layout = {});
  // `remark` says what is wrong with them.
  Step& SendFaulty(Bytes bytes, std::string remark = "");
  Step& Serve(std::uint32_t samples = 1);
  // Shows that the host still follows the session.
  void Check();
  Step& Do(Action action) { return Add({std::move(action)}); }
  Step& Add(Step step);
  Bytes Encode(const Packet& packet, const Layout& layout = {}) {
    return encoder_.Encode(packet, layout);
  }
  ByteOrder order() const { return encoder_.order(); }

 private:
  HostWalkBuilder* walk_;
  std::uint32_t connection_;
  Encoder encoder_;
  bool declared_ = false;
};

class HostWalkBuilder {
 public:
  // Unless the host is to stay `idle`, its adapter is first told to capture.
  static Script ScriptOf(std::function<void(HostWalkBuilder&)> write, bool idle = false);
  // For a host that is told nothing.
  static Walk WalkOf(const std::function<void(HostWalkBuilder&)>& write);

  const TargetFacts& facts() const { return facts_; }
  // Ends the walk here, and skips its rules, unless the adapter supports that.
  void Require(const std::string& feature);
  void set_budget(Duration budget) { walk_.budget = budget; }

  TargetSteps Connect(ByteOrder order = ByteOrder::kLittle, const Manner& manner = {});
  // A plain target that has sent its metadata and its directory.
  TargetSteps ConnectPlain();
  void Pause(Duration length) { Add({PauseStep{length}}); }
  Step& Tell(bool capture, std::chrono::microseconds period = 20ms);
  // The steps so far have played these values.
  void EndEpisode(std::vector<std::string> played) {
    walk_.episodes.push_back(
        {std::move(played), static_cast<std::uint32_t>(walk_.steps.size() - 1)});
  }
  Step& Add(Step step);

  // For a change to all steps from some place on.
  std::vector<Step>& steps() { return walk_.steps; }

 private:
  struct End {};

  explicit HostWalkBuilder(const TargetFacts& facts);

  const TargetFacts& facts_;
  Walk walk_;
  std::uint32_t connections_ = 0;
};

// Targets that hang up and certainly leave commands unread.
void HangUpUnread(HostWalkBuilder& walk);

}  // namespace pipecheck::conformance
