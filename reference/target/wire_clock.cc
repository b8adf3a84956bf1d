#include "reference/target/wire_clock.h"

#include <chrono>
#include <ctime>

namespace pipecheck::target {

TimePoint RawNow() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_RAW, &time);
  return TimePoint(std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec));
}

// NTP may slew CLOCK_MONOTONIC by a tenth, but never makes it leap.
WireClock::WireClock(const Clock& clock)
    : machine_(&clock == &SystemClock()),
      scale_({.nominal_rate = 1, .baseline = std::chrono::seconds(1), .drift = 1}) {
  Adjust();
}

void WireClock::Adjust() {
  if (machine_) scale_.Add(ReadPair([] { return ToTimestamp(SystemClock().Now()); }));
}

}  // namespace pipecheck::target
