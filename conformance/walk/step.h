// The steps that walks are made of. Each kind has a struct of its own.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "conformance/rules/tolerances.h"
#include "pipecheck/transport/clock.h"
#include "pipecheck/wire/bytes.h"
#include "pipecheck/wire/packet.h"

namespace pipecheck::conformance {

// Where a write ends inside a packet, in ascending order.
using Cuts = std::vector<std::size_t>;

// How a target that pipecheck plays behaves where that depends on what the host asks.
struct Manner {
  std::uint32_t seed = 0;  // For its values, the order of its echoes and how it spreads a sample.
  std::chrono::microseconds least_period{10'000};
  Duration
      ahead{};  // Of this machine's clock. The times of its events count from when it connects.
  bool timeline_off = false;  // Until the host sends 0/6.
  bool strays =
      false;  // Samples and timeline packets come on the wrong side of a change, as they may.

  bool operator==(const Manner&) const = default;
};

// Writes one packet, valid or not, or the start of one.
struct SendStep {
  Bytes bytes{};
  Cuts cuts{};
  Duration pause{};         // At each cut.
  bool joined = false;      // It shares a write with the step before, if that sends too.
  bool unfinished = false;  // The piece after the last cut waits for the connection's next step.
  bool faulty = false;      // The bytes break a rule, even if they can be decoded.
  std::string remark{};     // What they are, if that can't be seen from them.

  // Gives it other bytes, and keeps the cuts that lie inside them.
  void Replace(Bytes other);

  bool operator==(const SendStep&) const = default;
};

// Only listens.
struct PauseStep {
  Duration length{};
  bool operator==(const PauseStep&) const = default;
};

// Listens until a target's events come steadily.
struct AwaitEventsStep {
  Duration patience = tolerance::kFirstEvents.usual;
  bool operator==(const AwaitEventsStep&) const = default;
};

// Stops reading.
struct StallStep {
  bool operator==(const StallStep&) const = default;
};

// Reads a little during a stall, as a host does that can't keep up.
struct SipStep {
  bool operator==(const SipStep&) const = default;
};

// Reads again.
struct ResumeStep {
  bool operator==(const ResumeStep&) const = default;
};

struct HangUpStep {
  bool for_good = false;  // Nobody listens for a target any more.
  bool operator==(const HangUpStep&) const = default;
};

// Connects to a host, or takes a target's next connection.
struct ConnectStep {
  Duration patience{};             // The walk ends if the target makes none in this time.
  std::optional<Manner> manner{};  // Without one, the host's commands get no answer.
  bool operator==(const ConnectStep&) const = default;
};

// Writes a JSON object to the adapter.
struct RequestStep {
  std::string json{};
  bool operator==(const RequestStep&) const = default;
};

// Waits for a host's selection, answers all its commands, and sends samples.
struct ServeStep {
  Duration patience = tolerance::kSelection.usual;
  std::uint32_t samples = 1;
  Cuts cuts{};              // In each of those packets.
  bool joined = false;      // They share a write.
  bool jobs = false;        // Each sample comes with per-job packets, even if no job is selected.
  bool redeclares = false;  // The last counter directory comes first, again.
  std::vector<CounterValue> values{};  // If there are any, other uids have the value 0.
  bool operator==(const ServeStep&) const = default;
};

// Declares a new counter, to see whether a host still follows.
struct ProbeStep {
  bool joined = false;  // The last counter directory comes first, in the same write.
  bool operator==(const ProbeStep&) const = default;
};

// Looks at what a target's process holds, and at what its threads have done.
struct LookStep {
  // What the walk has done since the last look.
  enum class Since : std::uint8_t {
    kAnything,
    kRound,  // The same as in each other round.
    // It has only paused, in one of these states.
    kCapture,
    kIdle,
    kStall,
    kHangUp,
  };

  Since since = Since::kAnything;
  bool operator==(const LookStep&) const = default;
};

// Tells a target's program to end. The walk ends with it.
struct EndStep {
  bool operator==(const EndStep&) const = default;
};

// Sends a host empty timeline packets as fast as it reads them, until this target hangs up. Asks a
// stalled target for events on its latest entity, until it drops them.
struct FloodStep {
  bool operator==(const FloodStep&) const = default;
};

// Leaves a host only a few more descriptors.
struct LimitStep {
  bool operator==(const LimitStep&) const = default;
};

namespace scenario {
struct Task;
}

// What only a scenario has, such as an expectation or a command. No walk file can hold one.
struct ScenarioStep {
  std::shared_ptr<const scenario::Task> task{};
  Duration length{};  // The least time that it takes.
  bool operator==(const ScenarioStep&) const = default;
};

using Action = std::variant<SendStep, PauseStep, AwaitEventsStep, StallStep, ResumeStep, HangUpStep,
                            ConnectStep, RequestStep, ServeStep, ProbeStep, SipStep, LookStep,
                            EndStep, FloodStep, LimitStep, ScenarioStep>;

// What has to be seen before the next step. All is checked meanwhile in any case.
enum class Wait : std::uint8_t {
  kNothing,
  kRead,      // The program has read the bytes.
  kReplies,   // It has sent all that it owes.
  kEvidence,  // And what must flow has flowed, and what must be silent has been.
};

struct Step {
  Action action{};
  Wait wait = Wait::kEvidence;
  bool handshake = false;  // The acknowledgement or the metadata, which shrinking keeps.
  std::uint32_t connection = 0;
  std::uint32_t number = 0;  // Its place in the walk as that was made.
  std::uint32_t line = 0;    // In a user's scenario.

  template <typename Kind>
  bool Is() const {
    return std::holds_alternative<Kind>(action);
  }
  // Null if it is of another kind.
  template <typename Kind>
  Kind* As() {
    return std::get_if<Kind>(&action);
  }
  template <typename Kind>
  const Kind* As() const {
    return std::get_if<Kind>(&action);
  }

  // For a step that is known to be of that kind.
  SendStep& send() { return std::get<SendStep>(action); }
  const SendStep& send() const { return std::get<SendStep>(action); }
  ServeStep& serve() { return std::get<ServeStep>(action); }

  // For any step. Those that send nothing have no bytes and no cuts, and are not joined.
  const Bytes& bytes() const;
  const Cuts& cuts() const;
  bool joined() const;
  void set_joined(bool joined);
  void set_cuts(Cuts cuts);

  bool on_connection() const {
    return !Is<PauseStep>() && !Is<RequestStep>() && !Is<LimitStep>() && !Is<ScenarioStep>();
  }

  bool operator==(const Step&) const = default;
};

// Makes one function for std::visit of several.
template <typename... Functions>
struct Overloaded : Functions... {
  using Functions::operator()...;
};
template <typename... Functions>
Overloaded(Functions...) -> Overloaded<Functions...>;

// The cuts that make each byte from `from` on a piece of its own.
Cuts EveryByte(std::size_t from, std::size_t size);

}  // namespace pipecheck::conformance
