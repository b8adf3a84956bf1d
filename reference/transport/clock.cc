#include "pipecheck/transport/clock.h"

#include <thread>

namespace pipecheck {
namespace {

class MonotonicClock final : public Clock {
 public:
  TimePoint Now() const override { return std::chrono::steady_clock::now(); }
  void SleepUntil(TimePoint deadline) override { std::this_thread::sleep_until(deadline); }
};

}  // namespace

Clock& SystemClock() {
  // Never destroyed, because threads may use it while the program exits.
  static auto* const clock = new MonotonicClock;
  return *clock;
}

}  // namespace pipecheck
