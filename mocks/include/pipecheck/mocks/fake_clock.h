// A clock that moves only when told to, so that a test of an hour takes no time.
#pragma once

#include <atomic>
#include <chrono>

#include "pipecheck/transport/clock.h"

namespace pipecheck::mocks {

// Sleeping never blocks: it moves the clock to the deadline. Safe from many threads.
class FakeClock : public Clock {
 public:
  explicit FakeClock(TimePoint start = TimePoint(std::chrono::hours(1))) : now_(start) {}

  TimePoint Now() const override { return now_.load(); }

  // A deadline in the past leaves the clock where it is.
  void SleepUntil(TimePoint deadline) override {
    TimePoint now = now_.load();
    while (now < deadline && !now_.compare_exchange_weak(now, deadline)) {
    }
  }

  void Advance(Duration duration) { SleepFor(duration); }

 private:
  std::atomic<TimePoint> now_;
};

}  // namespace pipecheck::mocks
