#include "reference/target/wire_clock.h"

#include <ctime>

namespace pipecheck::target {

TimePoint WireClock::RawNow() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_RAW, &time);
  return TimePoint(std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec));
}

void WireClock::Adjust() {
  if (!machine_) return;
  // The true offset lies between these two. It moves no further than it must, so that the time
  // that the reading takes, or a pause in it, does not make timestamps jump.
  const TimePoint before = clock_.Now();
  const TimePoint raw = RawNow();
  const TimePoint after = clock_.Now();
  const Duration offset = offset_.load(std::memory_order_relaxed);
  if (offset < raw - after) offset_.store(raw - after, std::memory_order_relaxed);
  if (offset > raw - before) offset_.store(raw - before, std::memory_order_relaxed);
}

}  // namespace pipecheck::target
