#include "conformance/model/timeline_flow.h"

#include <functional>
#include <vector>

#include <gmock/gmock.h>

#include "conformance/model/test_support.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

// Reports one more event, which begins a thing of its own.
void Work(Session& session, Duration length) {
  for (Duration time{}; time < length; time += 50ms) {
    session.Wait(50ms);
    const Guid guid = session.now.ns();
    session.Target(TimelineMessages{{Event{session.now.ns(), 1, guid}}});
  }
}

Session& StartTimeline(Session& session) {
  return session.Begin()
      .Target(StandardTimelineDirectory())
      .Target(SampleTimeline(session.now.ns(), 1));
}

TEST(TimelineFlow, NotesALull) {
  struct Row {
    Duration work;
    Duration rest;
    bool comes_back;
    double scale;
    bool lull;
  };
  for (const Row& row : std::vector<Row>{
           {1s, 2900ms, false, 1, false},
           {1s, 3100ms, false, 1, true},
           {1s, 3100ms, false, 2, false},
           {1s, 1min, true, 1, false},      // It has only rested.
           {100ms, 1min, false, 1, false},  // They were never steady.
       }) {
    Session session(row.scale);
    Work(StartTimeline(session), row.work);
    session.Wait(row.rest);
    if (row.comes_back) Work(session, 50ms);
    EXPECT_EQ(session.model.timeline().lull().has_value(), row.lull)
        << row.work / 1ms << " ms of work, " << row.rest / 1ms << " ms of rest";
  }
}

TEST(TimelineFlow, OnlyAHostThatFellBehindExcusesUnfinishedRuns) {
  for (const bool host_fell_behind : {false, true}) {
    Session session;
    Work(StartTimeline(session), 50ms);
    // The sample's last run begins with its entity and the link to its type.
    const std::vector<TimelineMessage> sample = SampleTimeline(0, 1).messages;
    Relationship typed = std::get<Relationship>(sample.at(sample.size() - 6));
    for (Guid run = 1000; run < 1010; ++run) {
      typed.guid = run + 1000;
      typed.head = run;
      session.Target(TimelineMessages{{Entity{run}, typed}});
    }
    host_fell_behind ? session.model.Disturb({}) : session.model.ExcuseRate();
    Work(session, 10s);
    session.monitor.Finish();
    EXPECT_EQ(session.Broken().contains(std::string(kRunsEnd.id)), !host_fell_behind);
  }
}

TEST(TimelineFlow, WantsTheWellKnownLabels) {
  Session with;
  EXPECT_EQ(StartTimeline(with).Wait(6s).Broken(), Ids{});
  Session without;
  without.Begin().Target(StandardTimelineDirectory());
  EXPECT_EQ(without.Wait(4s).Broken(), Ids{});
  EXPECT_EQ(without.Wait(2s).Broken(), IdsOf({&kLabelsDeclared}));
}

}  // namespace
}  // namespace pipecheck::conformance
