#include "conformance/cases/subject.h"

#include <ctime>

namespace pipecheck::conformance {

Duration MeasureRawClockOffset() {
  const auto read = [](clockid_t id) {
    timespec time{};
    clock_gettime(id, &time);
    return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
  };
  // A pause between the two reads would spoil the result.
  for (;;) {
    const Duration before = read(CLOCK_MONOTONIC);
    const Duration offset = read(CLOCK_MONOTONIC_RAW) - before;
    if (read(CLOCK_MONOTONIC) - before < std::chrono::milliseconds(1)) return offset;
  }
}

}  // namespace pipecheck::conformance
