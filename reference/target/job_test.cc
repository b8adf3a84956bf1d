#include <thread>

#include "reference/target/test_support.h"

namespace pipecheck::target {
namespace {

std::vector<std::uint64_t> TimesOf(const TimelineView& view, const EntityRef& entity) {
  std::map<Guid, std::uint64_t> by_class;
  for (const Relationship& link : view.links) {
    for (const Event& event : view.events) {
      if (link.head == entity.guid() && link.tail == event.guid)
        by_class[link.attribute] = event.timestamp;
    }
  }
  return {by_class.at(kStartOfLife), by_class.at(kEndOfLife)};
}

TEST(Job, WaitsOnOneTrackAndRunsOnAnotherWhateverTheThreads) {
  Rig rig;
  Timeline& timeline = rig.timeline;
  const EntityRef network = timeline.AddEntity();
  const Track core = timeline.AddTrack("core 1");
  rig.Handshake();
  Job job = timeline.Queue(timeline.AddTrack("queue"), "inference", network, {}, TimePoint(10ns));
  const EntityRef wait = job.entity();
  EntityRef step;
  std::thread([&] {
    job.Start(core, TimePoint(30ns));
    job.Start(core, TimePoint(31ns));
    Scope scope = timeline.BeginOn(core, "step", {}, job.entity(), TimePoint(40ns));
    scope.End(TimePoint(50ns));
    step = scope.entity();
  }).join();
  const EntityRef run = job.entity();
  std::thread([moved = std::move(job)]() mutable { moved.End(TimePoint(70ns)); }).join();
  rig.Take();

  const auto to = [](const EntityRef& tail) { return ">" + std::to_string(tail.guid()); };
  EXPECT_THAT(rig.view.LinksFrom(wait),
              ElementsAre("type=queued", "track=queue", "connection" + to(run)));
  EXPECT_THAT(rig.view.LinksFrom(network), ElementsAre("execution_of" + to(run)));
  EXPECT_THAT(rig.view.LinksFrom(run),
              ElementsAre("type=inference", "track=core 1", "child" + to(step)));
  EXPECT_THAT(rig.view.LinksFrom(step), ElementsAre("type=step", "track=core 1"));
  EXPECT_THAT(TimesOf(rig.view, wait), ElementsAre(10, 30));
  EXPECT_THAT(TimesOf(rig.view, run), ElementsAre(30, 70));
  EXPECT_EQ(rig.view.events.size(), 6);
  EXPECT_EQ(rig.view.faults, 0);
}

TEST(Job, NoPartEndsBeforeItStarts) {
  Rig rig;
  rig.Handshake();
  Job job = rig.timeline.Queue({}, "inference", {}, {}, TimePoint(10ns));
  const EntityRef wait = job.entity();
  job.Start({}, TimePoint(8ns));
  job.End(TimePoint(7ns));
  rig.Take();
  EXPECT_THAT(TimesOf(rig.view, wait), ElementsAre(10, 10));
  EXPECT_THAT(TimesOf(rig.view, job.entity()), ElementsAre(8, 8));
}

TEST(Job, OneThatNeverStartsHasOnlyItsWaitAndOneWithoutAHostHasNothing) {
  Rig rig;
  Job early = rig.timeline.Queue({}, "inference");
  rig.Handshake();
  early.Start();
  early.End();
  { const Job cancelled = rig.timeline.Queue({}, "inference"); }
  rig.Take();
  EXPECT_EQ(rig.view.entities.size(), 1);
  EXPECT_EQ(rig.view.events.size(), 2);
}

}  // namespace
}  // namespace pipecheck::target
