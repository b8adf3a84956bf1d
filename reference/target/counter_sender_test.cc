#include "reference/target/counter_sender.h"

#include "reference/target/test_support.h"
#include "reference/target/wire_clock.h"

namespace pipecheck::target {
namespace {

using Values = std::vector<CounterValue>;

Values ValuesOf(const Packets& packets) {
  Values values;
  for (const Packet& packet : packets) {
    if (const auto* capture = std::get_if<PeriodicCapture>(&packet)) {
      values.insert(values.end(), capture->values.begin(), capture->values.end());
    }
  }
  return values;
}

TEST(CounterSender, SendsDeltasAndAbsoluteValues) {
  Rig rig;
  const Counter delta = rig.AddCounter("delta");
  const Counter level = rig.AddCounter("level", CounterClass::kAbsolute);
  delta.Add(1000);
  level.Add(44);
  level.Subtract(2);
  rig.Handshake();
  const PeriodicSelection both{.period = 1s, .uids = {0, 1}};
  EXPECT_EQ(ValuesOf(rig.Ask(both)), (Values{{0, 0}, {1, 42}}));
  delta.Add(5);
  EXPECT_EQ(ValuesOf(rig.After(1s)), (Values{{0, 5}, {1, 42}}));
  delta.Add(6);
  EXPECT_EQ(ValuesOf(rig.Ask(both)), (Values{{0, 6}, {1, 42}}));

  delta.Add(0x100000006);
  level.Set(0x100000006);
  EXPECT_EQ(ValuesOf(rig.After(1s)), (Values{{0, 0xffffffff}, {1, 0xffffffff}}));
  EXPECT_EQ(ValuesOf(rig.After(1s)), (Values{{0, 7}, {1, 0xffffffff}}));
}

TEST(CounterSender, CountsEachWrapOfARegisterEvenWithinOnePeriod) {
  Rig rig;
  const Counter cycles = rig.registry().AddCounter({.category = "A", .name = "a", .bits = 32});
  const Counter level = rig.registry().AddCounter(
      {.category = "A", .name = "b", .counter_class = CounterClass::kAbsolute, .bits = 8});
  rig.Handshake();
  rig.Ask(PeriodicSelection{.period = 1s, .uids = {0, 1}});
  std::uint32_t hardware = 0;
  for (int i = 0; i < 10; ++i) cycles.Set(hardware += 1'000'000'000);
  level.Set(0xf02a);
  std::uint64_t total = 0;
  for (int i = 0; i < 4; ++i) total += ValuesOf(rig.After(1s)).at(0).value;
  EXPECT_EQ(total, 10'000'000'000);
  EXPECT_THAT(rig.After(1s), ElementsAre(HasValue(1, 42)));
  EXPECT_THAT(rig.session.TakeErrors(), IsEmpty());
  EXPECT_THAT(rig.registry().AddCounter({.category = "A", .name = "c", .bits = 65}).error(),
              HasSubstr("its bits"));
}

TEST(CounterSender, ATotalThatGoesBackIsReportedToTheProgramAndTheHost) {
  Rig rig;
  const Counter cycles = rig.AddCounter("Cycles");
  cycles.Set(900);
  cycles.Set(100);  // Nobody is watching, so nothing is lost.
  EXPECT_FALSE(cycles.selected());
  rig.Handshake();
  rig.Ask(PeriodicSelection{.period = 1s, .uids = {0}});
  EXPECT_TRUE(cycles.selected());
  cycles.Set(150);
  cycles.Rebase(0);
  cycles.Set(20);
  EXPECT_THAT(rig.After(1s), ElementsAre(HasValue(0, 70)));
  EXPECT_THAT(rig.session.TakeErrors(), IsEmpty());

  for (const std::uint64_t total : {10, 13, 5, 30}) cycles.Set(total);
  EXPECT_EQ(ValuesOf(rig.After(1s)), (Values{{0, 28}}));
  EXPECT_THAT(rig.view.labels.rbegin()->second, HasSubstr(" captures=2 "));
  EXPECT_THAT(
      rig.session.TakeErrors(),
      ElementsAre(testing::Field(&Error::message, HasSubstr(R"(counter "Cycles" went back)"))));
  cycles.Set(1);
  rig.After(1s);
  EXPECT_THAT(rig.session.TakeErrors(), IsEmpty());
  EXPECT_EQ(rig.registry().setbacks(), 3);
}

TEST(CounterSender, AHostWatchesOnceItHasAnsweredTheLatestDirectory) {
  Rig rig({.timeline = TimelineMode::kStartsOff});
  rig.AddCounter("a");
  for (int session = 0; session < 2; ++session, rig.session.Disconnect()) {
    rig.Handshake();
    rig.Ask(PeriodicSelection{.empty = true});
    rig.Ask(ActivateTimeline{});
    EXPECT_FALSE(rig.session.IsWatched());
    rig.AddCounter("late " + std::to_string(session));
    rig.Take();
    rig.After(1s);
    rig.Ask(PeriodicSelection{.period = 1s, .uids = {0}});  // It has crossed the second directory.
    EXPECT_FALSE(rig.session.IsWatched());
    rig.Ask(PeriodicSelection{.period = 1s, .uids = {0}});
    EXPECT_TRUE(rig.session.IsWatched());
    rig.Ask(DeactivateTimeline{});
    EXPECT_FALSE(rig.session.IsWatched());
  }
}

TEST(CounterSender, DeadlinesDoNotDriftAndAStopIsImmediate) {
  Rig rig;
  rig.AddCounter("a");
  rig.Handshake();
  const TimePoint start = rig.clock.Now();
  rig.Ask(PeriodicSelection{.period = 10s, .uids = {0}});
  EXPECT_THAT(rig.After(9s), IsEmpty());
  EXPECT_EQ(rig.After(4s), (Packets{PeriodicCapture{ToTimestamp(start + 13s), {{0, 0}}}}));
  EXPECT_EQ(rig.session.counters().next_capture(), start + 20s);
  EXPECT_EQ(rig.After(32s).size(), 1);
  EXPECT_EQ(rig.session.counters().next_capture(), start + 50s);
  EXPECT_EQ(rig.Ask(PeriodicSelection{.empty = true}), Packets{PeriodicSelection{}});
  EXPECT_THAT(rig.After(1h), IsEmpty());
}

TEST(CounterSender, SplitsABigCaptureAndCarriesDeltasOverAStall) {
  Rig rig({.max_data_length = 4096});
  const Device device = rig.registry().AddDevice({.name = "many", .cores = 2000});
  const Counter counter =
      rig.registry().AddCounter({.category = "A", .name = "a", .device = device});
  rig.Handshake();
  const Packets first =
      rig.Ask(PeriodicSelection{.period = 1s, .uids = rig.registry().directory().Uids()});
  EXPECT_EQ(first.size(), 1 + 3);
  EXPECT_EQ(ValuesOf(first).size(), 2000);

  for (int i = 0; i < 100; ++i) {
    counter.Add(1, 1999);
    counter.Add(1, 2000);
    rig.clock.Advance(1s);
    rig.session.counters().CaptureIfDue(rig.clock.Now());
  }
  const std::uint64_t dropped = rig.session.counters().dropped();
  EXPECT_GT(dropped, 0);
  EXPECT_EQ(rig.Take().size(), 3 * (100 - dropped) + 1);
  EXPECT_THAT(rig.view.labels.rbegin()->second,
              HasSubstr(" captures=" + std::to_string(dropped) + " "));
  EXPECT_THAT(rig.After(1s).back(), HasValue(1999, dropped));
}

TEST(CounterSender, SendsEachAmountOnceInAJobsCaptureOrAPeriodicOne) {
  Rig rig;
  const Counter counter = rig.AddCounter("a");
  rig.Handshake();
  EXPECT_EQ(rig.Ask(JobSelection{.object_id = 9, .uids = {0, 0, 5}}),
            (Packets{JobSelection{.object_id = 9, .uids = {0}}}));
  rig.Ask(PeriodicSelection{.period = 1s, .uids = {0}});

  CounterSender& counters = rig.session.counters();
  counters.CaptureJob(JobPhase::kBefore, 8, TimePoint(1ns));
  counters.CaptureJob(JobPhase::kBefore, 9, TimePoint(2ns));
  counter.Add(4);
  counters.CaptureJob(JobPhase::kAfter, 9, TimePoint(3ns));
  EXPECT_EQ(rig.Take(), (Packets{JobCapture{JobPhase::kBefore, 2, 9, {{0, 0}}},
                                 JobCapture{JobPhase::kAfter, 3, 9, {{0, 4}}}}));
  counter.Add(2);
  EXPECT_EQ(ValuesOf(rig.After(1s)), (Values{{0, 2}}));

  rig.Ask(JobSelection{.empty = true});
  counters.CaptureJob(JobPhase::kBefore, 9, TimePoint(4ns));
  EXPECT_THAT(rig.Take(), IsEmpty());
}

TEST(CounterSender, MapsBackendIdsToUids) {
  Rig rig;
  rig.registry().AddCounter({.category = "A", .name = "a"}, BackendKey{0, 7});
  rig.registry().AddCounter({.category = "A", .name = "b"}, BackendKey{1, 7});
  rig.registry().AddCounter({.category = "A", .name = "c"}, BackendKey{1, 8});
  rig.Handshake();
  EXPECT_EQ(rig.Ask(PeriodicSelection{.period = 1s, .uids = {1}}).size(), 1);

  CounterSender& counters = rig.session.counters();
  EXPECT_THAT(counters.SelectedIds(0), IsEmpty());
  EXPECT_THAT(counters.SelectedIds(1), ElementsAre(7));
  counters.CaptureBackend(0, {TimePoint(1ns), {{7, 1}}});
  counters.CaptureBackend(1, {TimePoint(2ns), {{7, 0xffffffff}, {8, 1}, {7, 2}, {99, 1}}});
  counters.CaptureBackend(1, {TimePoint(3ns), {{7, 1}}});
  EXPECT_EQ(rig.Take(),
            (Packets{PeriodicCapture{2, {{1, 0xffffffff}}}, PeriodicCapture{3, {{1, 3}}}}));
}

TEST(CounterSender, DeclaresLateCountersOnceAndBeforeAnyEcho) {
  Rig rig;
  rig.Handshake();
  rig.AddCounter("a");
  EXPECT_THAT(rig.Take(), IsEmpty());
  rig.AddCounter("b");
  EXPECT_THAT(rig.After(10ms), ElementsAre(mocks::HasCounter("b")));
  rig.AddCounter("c");
  EXPECT_EQ(TypesOf(rig.Ask(JobSelection{.uids = {2}})), (Types{kCounterDirectory, kJobSelection}));
  EXPECT_THAT(rig.After(1s), IsEmpty());
}

}  // namespace
}  // namespace pipecheck::target
