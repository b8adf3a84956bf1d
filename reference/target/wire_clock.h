// The program gives times of CLOCK_MONOTONIC, as std::chrono::steady_clock does. The wire carries
// those of CLOCK_MONOTONIC_RAW. A clock of the program's own is left as it is.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "pipecheck/transport/clock.h"

namespace pipecheck::target {

class WireClock {
 public:
  explicit WireClock(const Clock& clock) : clock_(clock), machine_(&clock == &SystemClock()) {
    Adjust();
  }

  TimePoint Now() const { return machine_ ? RawNow() : clock_.Now(); }
  TimePoint FromProgram(TimePoint time) const {
    return std::max(time + offset_.load(std::memory_order_relaxed), TimePoint());
  }
  // Follows the drift between the two clocks.
  void Adjust();

 private:
  static TimePoint RawNow();

  const Clock& clock_;
  bool machine_;
  std::atomic<Duration> offset_{};
};

constexpr std::uint64_t ToTimestamp(TimePoint time) {
  return static_cast<std::uint64_t>(time.time_since_epoch().count());
}

}  // namespace pipecheck::target
