// What a trace says about a program's work. The summary and the export are both written from it.
//
//   pieces ─ProfileReader─▶ samples ───────────────────────▶ ProfileWriter
//                      └──▶ messages ─LossFinder─▶ losses ─▶
//                                         └─Slicer─▶ slices ─▶
//
// All text has been through ProfileText, and is valid during the call.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "pipecheck/wire/packet.h"
#include "recording/profile/loss.h"
#include "reference/trace/text.h"

namespace pipecheck::recording {

// A name is repeated for each slice or sample, so its size is limited.
inline std::string ProfileText(std::string_view bytes) {
  constexpr std::size_t kMaxSize = 512;
  return trace::Printable(bytes.substr(0, kMaxSize)) + (bytes.size() > kMaxSize ? "..." : "");
}

// What every release of Arm NN gives as the info of its metadata.
inline constexpr std::string_view kArmnnInfo = "ArmNN";

// One run of a target. GUIDs and uids mean something only within it.
struct Session {
  std::size_t index = 0;  // Counts up from 0.
  bool has_metadata = false;
  std::uint32_t pid = 0;
  std::string process{};
  std::string info{};
  std::string software{};

  bool is_armnn() const { return info == kArmnnInfo; }
};

struct Moment {
  std::uint64_t time = 0;  // Nanoseconds.
  std::uint64_t thread = 0;
};

// The network or the layer that a slice belongs to.
struct Owner {
  Guid guid = 0;
  std::uint64_t order = 0;  // Lower if the timeline mentions it earlier.
  std::string_view name{};  // May be empty.
};

// An entity's life, or without an end a single event.
struct Slice {
  enum class Kind : std::uint8_t { kOther, kNetwork, kInference, kWorkloadExecution };

  Guid entity = 0;
  Kind kind = Kind::kOther;
  Moment start{};
  std::optional<Moment> end{};
  std::string_view event{};  // Without an end: what happened.
  std::string_view name{};
  std::string_view type{};
  std::string_view backend{};
  std::string_view run_of{};  // The name of the network, say.
  std::optional<Guid> parent{};
  std::optional<Owner> network{};
  // Of a workload's execution. It has the workload's GUID if the layer is unknown or in doubt.
  std::optional<Owner> layer{};
  bool doubtful_name = false;  // Several layers claim the workload.

  std::uint64_t end_time() const { return end ? end->time : start.time; }
};

// A counter record with its owners' names.
struct NamedCounter {
  CounterRecord record{};
  std::string category{};
  std::string device{};
  std::string set{};
};

using NamedCounters = std::map<Uid, NamedCounter>;  // By last uid.

struct Sample {
  const NamedCounter& counter;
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
  // Comes before all else of that session. Sessions may overlap.
  virtual void OnSession(const Session& /*session*/) {}
  // They replace the session's earlier counters.
  virtual void OnCounters(const Session& /*session*/, const NamedCounters& /*counters*/) {}
  virtual void OnSlice(const Session& /*session*/, const Slice& /*slice*/) {}
  virtual void OnSample(const Session& session, const Sample& sample) = 0;
  // A loss that the target reports comes in its place, and any other at the session's end.
  virtual void OnLoss(const Session& /*session*/, const Loss& /*loss*/) {}
  virtual void Finish() {}
};

}  // namespace pipecheck::recording
