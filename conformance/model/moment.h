// Time as the model is told it, and what it says when something is late.
#pragma once

#include <algorithm>
#include <chrono>

#include "conformance/monitor/findings.h"
#include "conformance/rules/tolerances.h"
#include "pipecheck/transport/clock.h"

namespace pipecheck::conformance {

struct Moment {
  TimePoint real{};
  // How long pipecheck has not been reading so far, on purpose or because it did not get to run.
  Duration away{};
  // By how much the machine has lately made short waits overrun, its own or the program's.
  Duration lateness{};

  // Deadlines are set on this clock, so nothing is held against a program for the time away.
  TimePoint watched() const { return real - away; }
  std::uint64_t ns() const { return static_cast<std::uint64_t>(real.time_since_epoch().count()); }
};

// Something that had to come has not. The session can't go on.
struct Overdue {
  const Rule* rule;
  Breach breach;
};

// How much evidence the player has time for.
enum class Care : std::uint8_t {
  kHurried,  // Only what usually comes at once.
  kUsual,
  kLast,  // The walk is over, so also what comes rarely.
};

}  // namespace pipecheck::conformance
