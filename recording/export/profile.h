// What a trace says about a program's work, as it is exported.
//
//   pieces ─Exporter─▶ samples ──────────────────────▶ ProfileWriter
//                 └──▶ messages ─Slicer─▶ slices ──▶
//
// All text has been through ExportText, and is valid during the call.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "pipecheck/wire/packet.h"
#include "reference/trace/text.h"

namespace pipecheck::reports {

// A name is repeated for each slice or sample, so its size is limited.
inline std::string ExportText(std::string_view bytes) {
  constexpr std::size_t kMaxSize = 512;
  return trace::Printable(bytes.substr(0, kMaxSize)) + (bytes.size() > kMaxSize ? "..." : "");
}

struct Moment {
  std::uint64_t time = 0;  // Nanoseconds.
  std::uint64_t thread = 0;
};

// An entity's life, or without an end a single event.
struct Slice {
  Guid entity = 0;
  Moment start{};
  std::optional<Moment> end{};
  std::string_view event{};  // Without an end: what happened.
  std::string_view name{};
  std::string_view type{};
  std::string_view backend{};
  std::string_view run_of{};   // The name of the network, say.
  bool doubtful_name = false;  // Several layers claim the workload.
};

// A counter record with its owners' names.
struct CounterInfo {
  CounterRecord record{};
  std::string category{};
  std::string device{};
  std::string set{};
};

struct Sample {
  const CounterInfo& counter;
  CounterValue pair{};
  std::uint64_t time = 0;
  const JobCapture* job = nullptr;  // Null in a periodic capture.

  unsigned core() const { return pair.uid - counter.record.first_uid; }
  double scaled() const { return pair.value * counter.record.multiplier; }
};

class ProfileWriter {
 public:
  virtual ~ProfileWriter() = default;

  virtual bool WantsSlices() const { return false; }
  virtual void OnProcess(std::uint32_t /*pid*/, std::string_view /*name*/) {}
  virtual void OnSlice(std::uint32_t /*pid*/, const Slice& /*slice*/) {}
  virtual void OnSample(std::uint32_t pid, const Sample& sample) = 0;
  virtual void Finish() {}
};

}  // namespace pipecheck::reports
