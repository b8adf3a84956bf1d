// Tells whether a timestamp can have come from the machine's monotonic clock.
#pragma once

#include <cstdint>
#include <string>

#include "conformance/monitor/findings.h"

namespace pipecheck::conformance {

// The span in which the target has run so far, in nanoseconds of the monotonic clock.
struct ClockWindow {
  std::uint64_t start = 0;
  std::uint64_t now = 0;
  std::int64_t raw_offset = 0;  // The raw monotonic clock, which is as good, minus the plain one.

  bool Holds(std::uint64_t timestamp) const;
  // Names the unit or clock that a timestamp outside the window seems to have.
  Breach Explain(std::uint64_t timestamp, const Place& place) const;
};

// No machine has been up this long, and the wall clock passed it in 2001.
inline constexpr std::uint64_t kWallClockFrom = 1'000'000'000'000'000'000;
inline constexpr const char* kWallClockHint = "The times seem to come from the wall clock.";
inline constexpr const char* kMicrosecondHint = "The times seem to be in microseconds.";
inline constexpr const char* kMillisecondHint = "The times seem to be in milliseconds.";

}  // namespace pipecheck::conformance
