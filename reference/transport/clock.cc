#include "pipecheck/transport/clock.h"

#include <thread>

namespace pipecheck {
namespace {

class MonotonicClock final : public Clock {
 public:
  TimePoint Now() const override { return std::chrono::steady_clock::now(); }
  void SleepUntil(TimePoint deadline) override { std::this_thread::sleep_until(deadline); }
};

// Never destroyed, because threads may use the clock while the program exits.
union Lasting {
  constexpr Lasting() : clock() {}
  ~Lasting() {}  // NOLINT(modernize-use-equals-default): that would be deleted.

  MonotonicClock clock;
};

}  // namespace

Clock& SystemClock() {
  static constinit Lasting lasting;
  return lasting.clock;
}

}  // namespace pipecheck
