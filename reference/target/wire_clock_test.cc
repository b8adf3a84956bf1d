#include "reference/target/wire_clock.h"

#include <ctime>

#include <gtest/gtest.h>

#include "pipecheck/mocks/fake_clock.h"

namespace pipecheck::target {
namespace {

using namespace std::chrono_literals;

TimePoint Raw() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_RAW, &time);
  return TimePoint(std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec));
}

TEST(WireClock, GivesTheMachinesTimesOnItsRawClock) {
  const WireClock clock(SystemClock());
  const TimePoint before = Raw();
  const TimePoint own = RawNow();
  const TimePoint converted = clock.FromProgram(SystemClock().Now());
  const TimePoint after = Raw();
  EXPECT_TRUE(before <= own && own <= after);
  EXPECT_TRUE(before - 2ms <= converted && converted <= after + 2ms);
}

TEST(WireClock, LeavesAClockOfTheProgramsOwnAsItIs) {
  const mocks::FakeClock fake;
  const WireClock clock(fake);
  EXPECT_EQ(clock.FromProgram(TimePoint(9ns)), TimePoint(9ns));
}

}  // namespace
}  // namespace pipecheck::target
