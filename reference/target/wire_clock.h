// The program gives times of CLOCK_MONOTONIC, as std::chrono::steady_clock does. The wire carries
// those of CLOCK_MONOTONIC_RAW. A clock of the program's own is left as it is.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "pipecheck/transport/clock.h"
#include "reference/target/tick_scale.h"

namespace pipecheck::target {

TimePoint RawNow();

// What `read_ticks()` and RawNow give at one moment. Of a few tries it takes the quickest, because
// the thread may be interrupted in any.
template <typename ReadTicks>
ClockPair ReadPair(ReadTicks read_ticks) {
  ClockPair best;
  std::uint64_t shortest = std::numeric_limits<std::uint64_t>::max();
  for (int tries = 0; tries < 3; ++tries) {
    const std::uint64_t before = read_ticks();
    const TimePoint time = RawNow();
    const std::uint64_t span = read_ticks() - before;
    if (span > shortest) continue;
    shortest = span;
    best = {static_cast<std::int64_t>(before + span / 2), time};
  }
  return best;
}

// One call at a time.
class WireClock {
 public:
  explicit WireClock(const Clock& clock);

  // False for a clock of the program's own.
  bool of_machine() const { return machine_; }
  TimePoint FromProgram(TimePoint time) const {
    // A negative or absurdly late time would overflow.
    constexpr std::uint64_t kLatest = INT64_MAX / 2;
    const auto ticks = static_cast<std::uint64_t>(time.time_since_epoch().count());
    if (machine_ && ticks < kLatest) time = scale_.ToTime(static_cast<std::int64_t>(ticks));
    return std::max(time, TimePoint());
  }
  // Follows the drift between the two clocks. Times up to now are exact after it.
  void Adjust();

 private:
  bool machine_;
  TickScale scale_;
};

constexpr std::uint64_t ToTimestamp(TimePoint time) {
  return static_cast<std::uint64_t>(time.time_since_epoch().count());
}

}  // namespace pipecheck::target
