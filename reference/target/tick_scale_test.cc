#include "reference/target/tick_scale.h"

#include <random>

#include "reference/target/test_support.h"

namespace pipecheck::target {
namespace {

TEST(TickScale, NeverChangesWhatItHasKeptOrRunsBackwardsWhateverThePairs) {
  std::minstd_rand random;
  for (int round = 0; round < 50; ++round) {
    TickScale scale({.nominal_rate = 2, .baseline = 1ms, .noise = 1us, .drift = 0.05});
    std::map<std::int64_t, TimePoint> kept;
    for (std::int64_t ticks = 0; ticks < 10'000'000; ticks += 100'000) {
      const Duration error(static_cast<std::int64_t>(random() % 300'000));
      scale.Add({ticks, TimePoint(1h) + Duration(2 * ticks) + error});
      for (int i = 0; i < 3; ++i) {
        const std::int64_t used = ticks - 150'000 + static_cast<std::int64_t>(random() % 400'000);
        scale.Keep(used);
        kept.emplace(used, scale.ToTime(used));
      }
    }
    TimePoint last;
    for (const auto& [ticks, time] : kept) {
      ASSERT_EQ(scale.ToTime(ticks), time);
      ASSERT_GE(time, std::exchange(last, time));
    }
  }
}

TEST(TickScale, FollowsAClockThatIsSlewed) {
  TickScale scale({.nominal_rate = 1, .baseline = 1s, .drift = 1});
  TimePoint time(1h);
  for (std::int64_t step = 0; step < 1000; ++step) {
    const Duration length = step / 100 % 2 == 0 ? 10ms + 5us : 10ms - 5us;
    scale.Add({step * 10'000'000, time += length});
    if (step == 0) continue;
    const TimePoint middle = scale.ToTime(step * 10'000'000 - 5'000'000);
    ASSERT_LT(std::chrono::abs(middle - (time - length / 2)), 200ns) << step;
  }
}

}  // namespace
}  // namespace pipecheck::target
