#include "conformance/model/capture_flow.h"

#include <functional>
#include <vector>

#include <gmock/gmock.h>

#include "conformance/model/test_support.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

// Selects a period of 20 ms, and gets samples at these intervals, over and over, for 8 s.
TEST(CaptureFlow, JudgesTheRate) {
  struct Row {
    const char* name;
    std::vector<Duration> intervals;
    Duration lateness;  // Of pipecheck's own waits.
    Ids broken;
    bool tested = true;
  };
  for (const Row& row : std::vector<Row>{
           {"exact", {20ms}, 0ms, {}},
           {"a fifth slow", {24ms}, 0ms, {}},
           {"a quarter slow", {25ms}, 0ms, IdsOf({&kCaptureRate})},
           {"a quarter slow on a busy machine", {25ms}, 2ms, {}, false},
           {"a tenth fast", {18ms}, 0ms, {}},
           {"twice as fast", {10ms}, 0ms, IdsOf({&kCaptureRate})},
           {"late, and catching up", {50ms, 5ms, 5ms}, 0ms, {}},
           {"a third are left out", {20ms, 40ms}, 0ms, IdsOf({&kCaptureRate})},
           {"none", {6s}, 0ms, IdsOf({&kCapturesFollow, &kAnswersPromptly}), false},
       }) {
    const PeriodicSelection selection{20ms, {11}};
    Session session;
    session.now.lateness = row.lateness;
    session.Begin().Host(selection).Target(selection);
    const TimePoint end = session.now.real + 8s;
    for (std::size_t i = 0; session.now.real < end; ++i) {
      session.Wait(row.intervals[i % row.intervals.size()]);
      session.Target(PeriodicCapture{session.now.ns(), {{11, 1}}});
    }
    EXPECT_EQ(session.Broken(), row.broken) << row.name;
    EXPECT_EQ(session.findings.outcome().exercised.contains("capture.rate"), row.tested)
        << row.name;
  }
}

TEST(CaptureFlow, AGapIsJudgedAlikeWhereverItFalls) {
  const PeriodicSelection selection{10ms, {11}};
  for (const bool catches_up : {true, false}) {
    // No block has the first interval.
    for (int gap_at = 2; gap_at < 400; gap_at += 7) {
      Session session;
      session.Begin().Host(selection).Target(selection);
      for (int i = 0; i < 800; ++i) {
        const bool is_owed = catches_up && i > gap_at && i <= gap_at + 110;
        session.Wait(i == gap_at ? 1100ms : is_owed ? 100us : 10ms);
        session.Target(PeriodicCapture{session.now.ns(), {{11, 1}}});
      }
      EXPECT_EQ(session.Broken(), catches_up ? Ids{} : IdsOf({&kCaptureRate})) << gap_at;
    }
  }
}

TEST(CaptureFlow, TheGapOfAStallIsNoSlowRateHoweverLateItsSamplesAreRead) {
  const PeriodicSelection selection{20ms, {11}};
  Session session;
  session.Begin().Host(selection).Target(selection);
  std::uint64_t time = session.now.ns();
  session.Wait(2s).model.Disturb(session.now.real);
  session.Wait(1s);
  for (int i = 0; i < 50; ++i) session.Target(PeriodicCapture{time += 20'000'000, {{11, 1}}});
  for (int i = 0; i < 150; ++i) {
    session.Wait(20ms);
    session.Target(PeriodicCapture{session.now.ns(), {{11, 1}}});
  }
  EXPECT_EQ(session.Broken(), Ids{});
  EXPECT_TRUE(session.findings.outcome().exercised.contains("capture.rate"));
}

TEST(CaptureFlow, IsSettledAfterAStopOnlyOnceItHasBeenSilent) {
  const PeriodicSelection selection{20ms, {11}};
  const PeriodicSelection stop{.empty = true};
  Session session;
  session.Begin().Host(selection).Target(selection).Host(stop).Target(stop);
  const Moment since = session.now;
  EXPECT_FALSE(session.Wait(40ms).model.Settled(since, session.now, Care::kUsual));
  EXPECT_TRUE(session.Wait(10ms).model.Settled(since, session.now, Care::kUsual));
}

}  // namespace
}  // namespace pipecheck::conformance
