#include "reference/target/processor_clock.h"

#include <random>

#include "reference/target/test_support.h"
#include "reference/target/wire_clock.h"

namespace pipecheck::target {
namespace {

// A counter, and a sender that takes pairs with it, each up to 40 ns wrong.
class PretendMachine {
 public:
  PretendMachine() { TakePair(); }

  struct Reading {
    std::uint64_t ticks;
    TimePoint time;
  };

  Reading Run(Duration duration) {
    now_ += duration;
    ticks += static_cast<long double>(duration.count()) * ticks_per_ns;
    return {static_cast<std::uint64_t>(ticks), now_};
  }

  // Converts the readings, as the sender does after its pair. Gives the greatest error.
  Duration Send(std::initializer_list<Reading> readings) {
    Run(1us);
    TakePair();
    Duration worst{};
    for (const Reading& reading : readings) {
      const TimePoint time = clock_.ToTime(reading.ticks);
      EXPECT_GE(time, std::exchange(last_, time));
      worst = std::max(worst, std::chrono::abs(time - reading.time));
    }
    return worst;
  }

  Duration RunAndSend(Duration total, Duration step = 10ms) {
    Duration worst{};
    for (auto steps = total / step; steps > 0; --steps)
      worst = std::max(worst, Send({Run(1ns), Run(step / 2), Run(step / 2)}));
    return worst;
  }

  long double ticks = 7e14;
  double ticks_per_ns = 2.445406;

 private:
  void TakePair() {
    const Duration error(static_cast<int>(random_() % 81) - 40);
    clock_.Add({static_cast<std::int64_t>(ticks), now_ + error});
  }

  std::minstd_rand random_;
  TimePoint now_{80h};
  TimePoint last_;
  ProcessorClock clock_;
};

TEST(ProcessorClock, StaysWithinAMicrosecondOverAnHour) {
  EXPECT_LT(PretendMachine().RunAndSend(1h, 100ms), 1us);
  EXPECT_LT(PretendMachine().RunAndSend(1min), 1us);
  EXPECT_LT(PretendMachine().RunAndSend(10ms, 20us), 1us);
}

TEST(ProcessorClock, DoesSoWhenTheSenderIsHeldUpForAnHour) {
  EXPECT_LT(PretendMachine().RunAndSend(3h, 1h), 1us);
}

TEST(ProcessorClock, PlacesTheRecordsOnBothSidesOfASuspend) {
  for (const double after_resume : {7e14 + 1e12, 5e9, 0.0}) {
    PretendMachine machine;
    machine.RunAndSend(1s);
    const auto before = machine.Run(3ms);
    machine.ticks = after_resume;
    EXPECT_LT(machine.Send({before, machine.Run(4ms)}), 1us) << after_resume;
    EXPECT_LT(machine.RunAndSend(3s), 1us) << after_resume;
  }
}

TEST(ProcessorClock, FollowsAMigrationToACounterOfAnotherRate) {
  PretendMachine machine;
  machine.RunAndSend(1s);
  machine.ticks_per_ns = 3.1;
  machine.Send({machine.Run(10ms)});
  EXPECT_LT(machine.RunAndSend(3s), 1us);
}

#if defined(__x86_64__) || defined(__aarch64__)
TEST(ProcessorClock, AgreesWithThisMachinesRawClock) {
  ProcessorClock clock;
  clock.Add(ReadPair(ReadTicksInOrder));
  const ClockPair middle = ReadPair(ReadTicksInOrder);
  const TimePoint before = RawNow();
  for (const TimePoint end = before + 2ms; RawNow() < end;) {
  }
  const std::uint64_t ticks = ReadTicksInOrder();
  clock.Add(ReadPair(ReadTicksInOrder));
  EXPECT_GT(static_cast<std::int64_t>(ticks), middle.ticks);
  EXPECT_GT(clock.ToTime(ticks), before + 1ms);
  EXPECT_LT(clock.ToTime(ticks), RawNow() + 1ms);
}
#endif

}  // namespace
}  // namespace pipecheck::target
