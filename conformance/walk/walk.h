// A walk is what pipecheck does to a program, as data. Named cases, generators and saved traces all
// make walks, and one player plays them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "conformance/walk/step.h"
#include "pipecheck/transport/clock.h"
#include "pipecheck/wire/bytes.h"
#include "reference/trace/chunk.h"
#include "reports/verdict/reason.h"

namespace pipecheck::conformance {

// The steps up to `end` play one row of a table of dimensions.
struct EpisodeMark {
  std::vector<std::string> played;
  std::uint32_t end;  // The number of its last step.

  bool operator==(const EpisodeMark&) const = default;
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
  std::vector<EpisodeMark> episodes{};

  bool operator==(const Walk&) const = default;
};

// Our side of a recording, with its pauses and write boundaries.
Walk WalkOf(const trace::Conversation& recording, Side program);
// The reverse, for a walk that only sends, pauses and hangs up.
trace::Conversation TraceOf(const Walk& walk);

// "selection of uid 1 every 10 ms (0/4), cut after byte 4", "a pause of 20 ms".
std::string Describe(const Step& step, const Walk& walk);
// The same for as much of a SendStep as has been written.
std::string Describe(const Step& step, const Walk& walk, std::size_t written);
// The steps' numbers, as "0,4-7".
std::string NumbersOf(const Walk& walk);
// Leaves the steps whose index is wanted, and the handshakes that they need.
Walk KeepSteps(const Walk& walk, const std::function<bool(std::size_t)>& wanted);
// The same for the steps that such a list names. Throws std::invalid_argument.
void KeepNumbers(Walk& walk, std::string_view numbers);

}  // namespace pipecheck::conformance
