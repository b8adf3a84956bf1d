#include "reference/target/device_clocks.h"

#include <random>

#include "pipecheck/target/profiler.h"
#include "reference/target/test_support.h"

namespace pipecheck::target {
namespace {

// It claims 1 GHz, and so wraps after about 4.3 s.
struct PretendDevice {
  std::uint64_t TicksAt(TimePoint time) const {
    return static_cast<std::uint32_t>(
        first + static_cast<std::uint64_t>(static_cast<double>((time - start).count()) * speed));
  }
  void Sync(Duration lateness = {}) { scale.Sync(TicksAt(now), now + lateness); }
  Duration ErrorFor(Duration ago) {
    return std::chrono::abs(scale.ToTime(TicksAt(now - ago), now).value() - (now - ago));
  }

  double speed = 1.0002;
  std::uint64_t first = 0xfff00000;
  TimePoint start{5h};
  TimePoint now = start;
  DeviceScale scale{{.hz = 1e9, .bits = 32}};
};

TEST(DeviceClock, FollowsDriftAndWrapsForAnHour) {
  for (const double speed : {1.0002, 0.96}) {
    PretendDevice device{.speed = speed};
    std::minstd_rand random;
    for (int second = 0; second < 3600; ++second) {
      device.Sync(Duration(random() % 500));
      device.now += 1s;
      const Duration error = std::max(device.ErrorFor(1ms), device.ErrorFor(900ms));
      if (second > 1) {
        ASSERT_LT(error, 2us) << speed << " " << second;
      }
    }
  }
}

TEST(DeviceClock, KnowsTheWrapAfterALongPauseAndForOldTicks) {
  PretendDevice device;
  device.Sync();
  device.now += 1min;
  EXPECT_LT(device.ErrorFor(30ms), 13ms);  // What it has drifted.
  device.Sync();
  device.now += 10min;
  EXPECT_LT(device.ErrorFor(3500ms), 1us);
}

TEST(DeviceClock, TakesUpAClockThatWasResetOrStopped) {
  for (const std::uint64_t change : {0x1000000ULL, 0x70000000ULL, 0x90000000ULL, 0xff000000ULL}) {
    PretendDevice device;
    for (int i = 0; i < 20; ++i, device.now += 10ms) device.Sync();
    device.first += change;
    for (int i = 0; i < 20; ++i) {
      device.Sync();
      device.now += 10ms;
      ASSERT_LT(device.ErrorFor(5ms), 1us) << change << " " << i;
    }
  }
}

TEST(DeviceClock, ALatePairShortensNoRunToLessThanNothing) {
  PretendDevice device;
  device.Sync(3ms);
  device.now += 10ms;
  const std::uint64_t began = device.TicksAt(device.now - 4ms);
  const auto start = device.scale.ToTime(began, device.now);
  device.Sync();
  EXPECT_EQ(device.scale.ToTime(began, device.now), start);
  EXPECT_GT(device.scale.ToTime(began + 1000, device.now), start);
  device.now += 10ms;
  EXPECT_LT(device.ErrorFor(1ms), 3us);
  EXPECT_LE(device.scale.ToTime(device.TicksAt(device.now + 1ms), device.now), device.now);
}

TEST(DeviceClock, NamesItsMisuse) {
  mocks::FakeClock host;
  std::vector<std::string> errors;
  Profiler profiler({.start = false, .clock = &host, .on_error = [&](const Error& error) {
                       errors.push_back(error.message);
                     }});
  EXPECT_EQ(profiler.AddClock({}).ToTime(5), host.Now());
  EXPECT_FALSE(profiler.AddClock({.hz = 1e6, .bits = 65}).ok());
  const DeviceClock clock = profiler.AddClock({.hz = 1e6});
  EXPECT_EQ(clock.ToTime(5), host.Now());
  EXPECT_EQ(clock.ToTime(6), host.Now());
  EXPECT_THAT(errors, ElementsAre(HasSubstr("its hz"), HasSubstr("its bits"),
                                  HasSubstr("before its first sync")));

  clock.Sync(UINT64_MAX);
  host.Advance(1s);
  EXPECT_EQ(clock.ToTime(249'999), host.Now() - 750ms);
}

}  // namespace
}  // namespace pipecheck::target
