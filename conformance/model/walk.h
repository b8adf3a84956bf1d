// A walk is what pipecheck does to a program, as data. Named cases, generators and saved traces all
// make walks, and one player plays them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "pipecheck/transport/clock.h"
#include "pipecheck/wire/bytes.h"
#include "reference/trace/chunk.h"

namespace pipecheck::conformance {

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

  bool operator==(const Step&) const = default;
};

struct Walk {
  Side program = Side::kTarget;
  ByteOrder order = kNativeOrder;
  std::vector<Step> steps{};
  // With a slow program the player waits for less evidence so as to keep to this, and at twice this
  // it leaves out the remaining steps. Zero means no limit.
  Duration budget{};
  // Why the program gives no occasion for more than these steps.
  std::string cut_short{};

  bool operator==(const Walk&) const = default;
};

// Our side of a recording, with its pauses and write boundaries.
Walk WalkOf(const trace::Conversation& recording, Side program);
// The reverse, for a walk that only sends, pauses and hangs up.
trace::Conversation TraceOf(const Walk& walk);

// "selection of uid 1 every 10 ms (0/4), cut after byte 4", "a pause of 20 ms".
std::string Describe(const Step& step, const Walk& walk);
// The steps' numbers, as "0,4-7".
std::string NumbersOf(const Walk& walk);
// Leaves the handshakes, and the steps that such a list names. Throws std::invalid_argument.
void KeepNumbers(Walk& walk, std::string_view numbers);

}  // namespace pipecheck::conformance
