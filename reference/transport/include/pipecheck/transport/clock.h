// Time as a dependency, so that tests can fake it.
#pragma once

#include <chrono>

namespace pipecheck {

using Duration = std::chrono::nanoseconds;
// A time of CLOCK_MONOTONIC. The target library converts it for the wire.
using TimePoint = std::chrono::time_point<std::chrono::steady_clock, Duration>;

// `now + timeout`, without overflow for Duration::max().
constexpr TimePoint DeadlineAfter(TimePoint now, Duration timeout) {
  return timeout > Duration::zero() && now > TimePoint::max() - timeout ? TimePoint::max()
                                                                        : now + timeout;
}

class Clock {
 public:
  virtual ~Clock() = default;
  virtual TimePoint Now() const = 0;
  virtual void SleepUntil(TimePoint deadline) = 0;

  void SleepFor(Duration duration) { SleepUntil(DeadlineAfter(Now(), duration)); }
};

// The machine's monotonic clock.
Clock& SystemClock();

}  // namespace pipecheck
