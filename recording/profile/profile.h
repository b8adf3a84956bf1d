// What a trace says about a program's work. The summary and the export are both written from it.
//
//   pieces ─ProfileReader─▶ samples ───────────────────────▶ ProfileWriter
//                      └──▶ messages ─LossFinder─▶ losses ─▶
//                                         └─Slicer─▶ slices ─▶
//
// All text has been through ProfileText, and is valid during the call.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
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
  std::size_t trace = 0;  // Which of the traces that were read holds it.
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

struct Property {
  std::string_view key{};
  std::string_view value{};
};

// Empty if there is none.
inline std::string_view ValueOf(std::span<const Property> properties, std::string_view key) {
  for (const Property& property : properties) {
    if (property.key == key) return property.value;
  }
  return {};
}

// The kind of a layer's work, such as "Conv2D".
inline std::string_view OperatorIn(std::span<const Property> properties) {
  const std::string_view op = ValueOf(properties, "op");
  return op.empty() ? ValueOf(properties, "operator") : op;
}

// A layer, or workloads whose layer is unknown or in doubt.
struct Layer {
  std::size_t place = 0;  // Its index in its network.
  std::string name{};     // No other layer of its network has it.
  std::string given{};    // The target's name for it, if any.
  std::size_t inputs = 0;
  bool has_outputs = false;
  bool waits = false;     // For a GPU's queue, into which the layer before has put its work.
  bool doubtful = false;  // Several layers claim the workload.
};

// A model, however often it is loaded. It stays valid as long as its session.
struct Network {
  std::size_t index = 0;  // Counts up in the order of their first loads.
  std::string name{};     // No other network of its session has it.
  std::string given{};    // The target's name for it. Arm NN gives none.
  std::string shape{};    // Equal for equal graphs.
  bool known = true;      // Otherwise it stands for all work that names no network.
  std::deque<Layer> layers{};
};

// The event of an inference whose own start and end say nothing, and whose workloads are missing.
inline constexpr std::string_view kUntimedEvent = "time unknown";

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
  // Its other properties, and those of what it is a run of.
  std::span<const Property> properties{};
  std::optional<Guid> parent{};
  const Network* network = nullptr;  // Only a slice of kOther may lack it.
  std::uint64_t load = 0;            // Which load of that network, from 1.
  // The number in that network, from 1, of the inference that it is or that is its parent.
  std::uint64_t inference = 0;
  const Layer* layer = nullptr;  // Of a workload's execution.
  bool doubtful_name = false;    // Several layers claim the workload.
  bool queued = false;           // It is the time to queue work for a GPU, or to wait for all that.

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
  // `start` is its earliest time, even if that part was not handed over.
  virtual void OnSessionEnd(const Session& /*session*/, std::uint64_t /*start*/) {}
  virtual void Finish() {}
};

}  // namespace pipecheck::recording
