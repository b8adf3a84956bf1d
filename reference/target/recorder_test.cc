#include "reference/target/recorder.h"

#include <thread>

#include "reference/target/test_support.h"
#include "reference/wire/loss_report.h"

namespace pipecheck::target {
namespace {

std::string LinkTo(const std::string& attribute, const EntityRef& tail) {
  return attribute + ">" + std::to_string(tail.guid());
}

TEST(Recorder, WritesStructureAndScopes) {
  Rig rig;
  Timeline& timeline = rig.timeline;
  const EntityRef network = timeline.AddEntity({.name = "caf\xc3\xa9", .type = "network"});
  rig.Handshake();
  const EntityRef a = timeline.AddEntity({.parent = network});
  const EntityRef b = timeline.AddEntity();
  timeline.Link(a, b, LinkKind::kConnection);
  timeline.AddProperty(a, "backendId", "Npu");
  Scope run = timeline.Begin("inference", network, {}, TimePoint(5ns));
  Scope step = timeline.Begin(timeline.AddLabel("step"), {}, run.entity(), TimePoint(6ns));
  timeline.AddProperty(step.entity(), "index", "3");
  step.End(TimePoint(7ns));
  step.End(TimePoint(8ns));
  rig.Take();

  using Texts = std::vector<std::string>;
  EXPECT_EQ(rig.view.LinksFrom(network),
            (Texts{R"(name=caf\xc3\xa9)", "type=network", LinkTo("child", a),
                   LinkTo("execution_of", run.entity())}));
  EXPECT_EQ(rig.view.LinksFrom(a), (Texts{LinkTo("connection", b), "backendId=Npu"}));
  EXPECT_EQ(rig.view.LinksFrom(run.entity()),
            (Texts{"type=inference", LinkTo("child", step.entity())}));
  EXPECT_EQ(rig.view.LinksFrom(step.entity()), (Texts{"type=step", "index=3"}));
  ASSERT_EQ(rig.view.events.size(), 3);
  const Event& end = rig.view.events.back();
  EXPECT_EQ(end.timestamp, 7);
  EXPECT_EQ(rig.view.links.back(), (Relationship{RelationshipType::kExecution, end.guid + 1,
                                                 step.entity().guid(), end.guid, kEndOfLife}));
  EXPECT_EQ(rig.view.faults, 0);
}

TEST(Recorder, WritesTheOldIdiom) {
  Rig rig({.timeline_form = TimelineForm::kOld});
  rig.Handshake();
  const Scope run = rig.timeline.Begin("inference");
  rig.Take();
  const auto& links = rig.view.links;
  ASSERT_EQ(links.size(), 4);
  EXPECT_EQ(rig.view.labels[links[0].tail], "inference");
  EXPECT_EQ(links[1].head, links[0].guid);
  EXPECT_EQ(rig.view.labels[links[1].tail], "type");
  EXPECT_EQ(links[3], (Relationship{RelationshipType::kData, links[3].guid,
                                    rig.view.events.at(0).guid, kOldStartOfLife}));
}

TEST(Recorder, ActivationSendsWhatExistsNowAndForgetsEarlierScopes) {
  Rig rig;
  Timeline& timeline = rig.timeline;
  const EntityRef kept = timeline.AddEntity();
  const EntityRef gone = timeline.AddEntity();
  timeline.Link(kept, timeline.AddEntity({.parent = gone}));
  rig.Handshake();
  Scope earlier = timeline.Begin("inference");
  rig.Ask(DeactivateTimeline{});
  EXPECT_EQ(rig.view.events.size(), 1);

  timeline.Remove(gone);
  EXPECT_THAT(rig.Take(), IsEmpty());
  rig.view = {};
  rig.Ask(ActivateTimeline{});
  EXPECT_THAT(rig.Ask(ActivateTimeline{}), IsEmpty());
  const Scope later = timeline.Begin("step", gone, earlier.entity());
  earlier.End();
  rig.Take();
  EXPECT_EQ(rig.view.entities, (std::set{kept.guid(), later.entity().guid()}));
  EXPECT_EQ(rig.view.events.size(), 1);
  EXPECT_EQ(rig.view.faults, 0);
  EXPECT_EQ(rig.session.recorder().dropped(), 0);
}

std::vector<wire::LossReport> LossReportsIn(const TimelineView& view) {
  std::vector<wire::LossReport> reports;
  for (const auto& [guid, text] : view.labels) {
    if (const auto report = wire::ReadLossReport(text)) reports.push_back(*report);
  }
  return reports;
}

TEST(Recorder, TellsTheHostHowMuchItDroppedAndWhen) {
  Rig rig({.buffer_size = 512, .buffer_count = 2});
  const auto burst = [&] {
    for (int i = 0; i < 50; ++i) rig.timeline.Begin("step").End();
  };
  rig.Handshake();
  rig.After(1s);
  EXPECT_THAT(LossReportsIn(rig.view), IsEmpty());

  const std::uint64_t began = ToTimestamp(rig.clock.Now());
  burst();
  rig.After(5ns);
  rig.After(1s);
  const wire::LossReport first{
      .records = 100 - rig.view.events.size(), .from = began, .to = began + 5};
  EXPECT_THAT(LossReportsIn(rig.view), ElementsAre(first));

  burst();
  rig.Ask(DeactivateTimeline{});
  ASSERT_EQ(LossReportsIn(rig.view).size(), 2);
  EXPECT_EQ(first.records + LossReportsIn(rig.view)[1].records + rig.view.events.size(), 200);
  EXPECT_EQ(rig.view.faults, 0);
}

TEST(Recorder, DoesNotTellAHostOfTheLossesOfTheOneBefore) {
  Rig rig({.buffer_size = 512, .buffer_count = 2});
  rig.Handshake();
  for (int i = 0; i < 50; ++i) rig.timeline.Begin("step").End();
  rig.session.Disconnect();
  rig.Handshake();
  EXPECT_GT(rig.session.recorder().dropped(), 0);
  EXPECT_THAT(LossReportsIn(rig.view), IsEmpty());
}

TEST(Recorder, DropsWholeRecordsAndCountsThem) {
  Rig rig({.buffer_size = 512, .buffer_count = 0});
  rig.Handshake();
  {
    std::vector<Scope> nest(1);
    for (int i = 0; i < 50; ++i) {
      nest.push_back(rig.timeline.Begin("step", {}, nest.back().entity()));
      if (i % 20 == 0) rig.Take();
    }
    rig.Take();
  }
  rig.Take();
  EXPECT_GT(rig.session.recorder().dropped(), 0);
  EXPECT_EQ(rig.view.events.size() + rig.session.recorder().dropped(), 100);
  EXPECT_EQ(rig.view.faults, 0);
}

TEST(Recorder, TheDefaultBuffersHoldAHundredThousandInferencesAndSendThemBitByBit) {
  Rig rig;
  const EntityRef network = rig.timeline.AddEntity();
  rig.Handshake();
  for (int i = 0; i < 100'000; ++i) {
    const Scope run = rig.timeline.Begin("inference", network);
    const Scope step = rig.timeline.Begin("workload_execution", network, run.entity());
  }
  EXPECT_EQ(rig.session.recorder().dropped(), 0);

  Outbox out(rig.session.options());
  std::size_t size = 0;
  for (bool whole = false; !whole; size += out.size()) {
    whole = rig.session.TakeOutput(out, rig.clock.Now());
    ASSERT_LT(out.size(), 2 * kCollectSize);
  }
  constexpr std::size_t kInference = 2 * 12 + 5 * 40 + 4 * 64;  // Its entities, links and events.
  EXPECT_GT(size, 100'000 * kInference);
  EXPECT_LT(size, 100'100 * kInference);
}

TEST(Recorder, ABacklogIsPassedByRepliesUntilTheTimelineIsSwitchedOff) {
  Rig rig;
  rig.Handshake();
  for (int i = 0; i < 3000; ++i) rig.timeline.Begin("step").End();
  rig.Send(JobSelection{});
  rig.Send(DeactivateTimeline{});
  rig.Send(ActivateTimeline{});
  const Types types = TypesOf(rig.Take());
  EXPECT_EQ(types.front(), kJobSelection);
  EXPECT_EQ(types.back(), kTimelineMessages);
  EXPECT_EQ(std::ranges::count(types, kTimelineDirectory), 0);
  EXPECT_EQ(rig.view.events.size(), 6000);
  EXPECT_EQ(TypesOf(rig.Take()).at(0), kTimelineDirectory);
}

TEST(Recorder, AScopeOfAnotherThreadNeverDangles) {
  Rig rig;
  rig.Handshake();
  const Scope first = rig.timeline.Begin("takes this thread's buffer first");
  Scope moved;
  std::thread([&] { moved = rig.timeline.Begin("inference"); }).join();
  moved.End();
  rig.Take();
  EXPECT_EQ(rig.view.events.size(), 3);
  EXPECT_EQ(rig.view.faults, 0);
}

TEST(Recorder, AThreadThatEndsWhileOffCostsTheNextActivationNoBuffer) {
  Rig rig({.buffer_count = 0});
  rig.Handshake();
  const EntityRef entity = rig.timeline.AddEntity();
  const EventClassRef tick = rig.timeline.AddEventClass("tick");
  std::thread([&] {
    EXPECT_TRUE(rig.timeline.Record(entity, tick));
    rig.Send(DeactivateTimeline{});
    EXPECT_FALSE(rig.timeline.Record(entity, tick));
  }).join();
  rig.Send(ActivateTimeline{});
  EXPECT_TRUE(rig.timeline.Record(entity, tick));
}

TEST(Recorder, OneThreadCanRecordForTwoProfilers) {
  std::array<Rig, 2> rigs;
  for (Rig& rig : rigs) rig.Handshake();
  for (int round = 0; round < 3; ++round) {
    for (Rig& rig : rigs) rig.timeline.Begin("inference").End();
  }
  for (Rig& rig : rigs) {
    rig.Take();
    EXPECT_EQ(rig.view.events.size(), 6);
    EXPECT_EQ(rig.view.faults, 0);
  }
}

TEST(Recorder, ALabelIsCutOnlyAtTheDeclaredLength) {
  Rig rig({.max_data_length = 20001});
  rig.Handshake();
  const LabelRef whole = rig.timeline.AddLabel(std::string(19000, 'a'));
  const LabelRef cut = rig.timeline.AddLabel(std::string(30000, 'b'));
  rig.Take();
  EXPECT_EQ(rig.view.labels[whole.guid()].size(), 19000);
  EXPECT_GT(rig.view.labels[cut.guid()].size(), 19900);
}

TEST(Recorder, GivesUpOnAHostThatFallsTooFarBehindTheStructure) {
  Rig rig;
  rig.Handshake();
  for (std::size_t size = 0; size < kStructureBacklog / 100 * 101; size += 92) {
    rig.timeline.Remove(rig.timeline.AddEntity({.name = "a", .type = "b"}));
  }
  EXPECT_THAT(rig.Take(), IsEmpty());
  EXPECT_THAT(rig.session.TakeErrors().at(0).message, HasSubstr("too far behind"));
  EXPECT_EQ(rig.Handshake().size(), 3);
}

}  // namespace
}  // namespace pipecheck::target
