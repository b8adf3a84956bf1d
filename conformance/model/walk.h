// A walk is what pipecheck does to a program, as data. Named cases, generators and saved traces all
// make walks, and one player plays them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "pipecheck/transport/clock.h"
#include "pipecheck/wire/bytes.h"
#include "reference/trace/chunk.h"
#include "reports/verdict/reason.h"

namespace pipecheck::conformance {

// How a target that pipecheck plays behaves where that depends on what the host asks.
struct Manner {
  std::uint32_t seed = 0;  // For its values, the order of its echoes and how it spreads a sample.
  std::chrono::microseconds least_period{10'000};
  Duration
      ahead{};  // Of this machine's clock. The times of its events count from when it connects.
  bool timeline_off = false;  // Until the host sends 0/6.

  bool operator==(const Manner&) const = default;
};

struct Step {
  enum class Kind : std::uint8_t {
    kSend,         // Writes `bytes`: one packet, valid or not, or the start of one.
    kPause,        // Only listens, for `time`.
    kAwaitEvents,  // Listens until events come steadily, for at most `time`.
    kStall,        // Stops reading,
    kResume,       // and goes on.
    kHangUp,
    kConnect,  // Takes the next connection. The walk ends if none comes in `time`.
    kRequest,  // Writes `bytes`, a JSON object, to the adapter.
    // For a host. Waits up to `time` for a selection, answers all commands, and sends `samples`.
    // `cuts` and `joined` are for each of those packets.
    kServe,
    kProbe,  // For a host. Declares a new counter, to see whether the host still follows.
    kSip,    // For a target. Reads a little during a stall, as a host does that can't keep up.
  };
  // What has to be seen before the next step. All is checked meanwhile in any case.
  enum class Wait : std::uint8_t {
    kNothing,
    kRead,      // The program has read the bytes.
    kReplies,   // It has sent all that it owes.
    kEvidence,  // And what must flow has flowed, and what must be silent has been.
  };

  Kind kind = Kind::kSend;
  Bytes bytes{};
  std::vector<std::size_t> cuts{};  // Where a write ends inside `bytes`, in ascending order.
  Duration time{};                  // For kSend, the pause at each cut.
  Wait wait = Wait::kEvidence;
  bool joined = false;     // It shares a write with the step before, if that is a kSend too.
  bool handshake = false;  // The acknowledgement or the metadata, which shrinking keeps.
  std::uint32_t connection = 0;
  std::uint32_t number = 0;  // Its place in the walk as that was made.

  // The rest is for a host.
  std::optional<Manner> manner{};  // For kConnect. Without one, the target answers no command.
  std::uint32_t samples = 0;
  bool jobs =
      false;  // Each sample comes with per-job echoes and captures, even if none are selected.
  bool redeclares = false;  // A kServe or kProbe starts with the last counter directory again.
  bool unfinished = false;  // The piece after the last cut waits for the connection's next step.
  bool faulty = false;      // The bytes break a rule, even if they can be decoded.
  std::string remark{};     // What they are, if that can't be seen from them.

  // Pauses and requests belong to no connection.
  bool on_connection() const { return kind != Kind::kPause && kind != Kind::kRequest; }

  bool operator==(const Step&) const = default;
};

struct Walk {
  Side program = Side::kTarget;
  ByteOrder order = kNativeOrder;
  std::vector<Step> steps{};
  // With a slow program the player waits for less evidence so as to keep to this, and at twice this
  // it leaves out the remaining steps. Waits for a processor don't count. Zero means no limit.
  Duration budget{};
  // Why the program gives no occasion for more than these steps.
  reports::Reason cut_short{};
  bool alone = false;  // The player connects no target of its own to a host.

  bool operator==(const Walk&) const = default;
};

// The cuts that make each byte from `from` on a piece of its own.
std::vector<std::size_t> EveryByte(std::size_t from, std::size_t size);

// Our side of a recording, with its pauses and write boundaries.
Walk WalkOf(const trace::Conversation& recording, Side program);
// The reverse, for a walk that only sends, pauses and hangs up.
trace::Conversation TraceOf(const Walk& walk);

// "selection of uid 1 every 10 ms (0/4), cut after byte 4", "a pause of 20 ms".
std::string Describe(const Step& step, const Walk& walk);
// The same for as much of a kSend step as has been written.
std::string Describe(const Step& step, const Walk& walk, std::size_t written);
// The steps' numbers, as "0,4-7".
std::string NumbersOf(const Walk& walk);
// Leaves the steps whose index is wanted, and the handshakes that they need.
Walk KeepSteps(const Walk& walk, const std::function<bool(std::size_t)>& wanted);
// The same for the steps that such a list names. Throws std::invalid_argument.
void KeepNumbers(Walk& walk, std::string_view numbers);

}  // namespace pipecheck::conformance
