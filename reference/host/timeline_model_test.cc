#include "pipecheck/host/timeline_model.h"

#include <malloc.h>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "reference/dice/dice.h"
#include "reference/host/testing/helpers.h"

namespace pipecheck::hosting {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;
using testing::SizeIs;
using Link = RelationshipType;

TimelineModel ModelOf(const std::string& recording) {
  TimelineModel model;
  HostSession session({}, {});
  session.AddHandler(
      Handler([&](const Delivery& delivery, HostSession&) { delivery.Visit(model); }));
  session.Receive(Recording(recording), {});
  return model;
}

void Feed(TimelineModel& model, const std::vector<TimelineMessage>& messages) {
  for (const TimelineMessage& message : messages) {
    if (const auto* it = std::get_if<Label>(&message)) model.OnLabel({it->guid, it->text}, {});
    if (const auto* it = std::get_if<Entity>(&message)) model.OnEntity(*it, {});
    if (const auto* it = std::get_if<EventClass>(&message)) model.OnEventClass(*it, {});
    if (const auto* it = std::get_if<Relationship>(&message)) model.OnRelationship(*it, {});
    if (const auto* it = std::get_if<Event>(&message)) model.OnEvent(*it, {});
  }
}

auto Lives() {
  return ElementsAre(Field(&ModelEvent::name, "start_of_life"),
                     Field(&ModelEvent::name, "end_of_life"));
}

TEST(TimelineModel, FindsTheNetworkInARecordingOfArmNn) {
  const TimelineModel model = ModelOf("armnn-20.08-file-only");
  EXPECT_THAT(model.Unresolved(), IsEmpty());
  EXPECT_THAT(model.Conflicts(), IsEmpty());
  EXPECT_EQ(model.completed_inferences(), 5);
  EXPECT_EQ(model.event_count(), 61);

  const ModelEntity network = model.EntitiesOfType("network").at(0);
  const std::vector<ModelEntity> layers = network.children();
  ASSERT_EQ(layers, model.EntitiesOfType("layer"));
  ASSERT_THAT(layers, SizeIs(5));
  EXPECT_THAT(layers[0].inputs(), IsEmpty());
  EXPECT_THAT(layers[0].outputs().at(0).inputs(), testing::Contains(layers[0]));
  ASSERT_THAT(network.executions(), SizeIs(5));
  for (const ModelEntity& inference : network.executions()) {
    EXPECT_THAT(inference.events(), Lives());
    EXPECT_EQ(inference.execution_of(), network);
    ASSERT_THAT(inference.children(), SizeIs(5));
    const ModelEntity workload = inference.children()[2].execution_of().value();
    EXPECT_EQ(workload.Property("backendId"), "CpuRef");
    EXPECT_EQ(workload.parents().at(0).type(), "layer");
  }
}

TEST(TimelineModel, ReadsTheOldIdiom) {
  for (const char* recording : {"armnn-20.05", "armnn-20.02"}) {
    SCOPED_TRACE(recording);
    const TimelineModel model = ModelOf(recording);
    EXPECT_THAT(model.Unresolved(), IsEmpty());
    EXPECT_EQ(model.completed_inferences(), 3);
    const ModelEntity network = model.EntitiesOfType("network").at(0);
    ASSERT_THAT(network.children(), SizeIs(2));
    EXPECT_NE(network.children()[0].name(), "");
    ASSERT_THAT(network.executions(), SizeIs(3));
    EXPECT_THAT(network.executions()[2].events(), Lives());
  }
}

TEST(TimelineModel, TheOrderOfMessagesAndTheirRepeatsDoNotMatter) {
  const std::vector<TimelineMessage> current{Label{101, "type"},
                                             Label{102, "inference"},
                                             Label{103, "end_of_life"},
                                             EventClass{104, 103},
                                             Entity{0},
                                             Relationship{Link::kLabel, 1, 0, 102, 101},
                                             Event{7, 8, 2},
                                             Relationship{Link::kExecution, 3, 0, 2, 104}};
  const std::vector<TimelineMessage> old{Label{101, "type"},
                                         Label{102, "inference"},
                                         EventClass{kOldEndOfLife},
                                         Entity{0},
                                         Relationship{Link::kLabel, 1, 0, 102},
                                         Relationship{Link::kLabel, 4, 1, 101},
                                         Event{7, 8, 2},
                                         Relationship{Link::kExecution, 3, 0, 2},
                                         Relationship{Link::kData, 5, 2, kOldEndOfLife}};
  Dice dice(1);
  for (std::vector<TimelineMessage> messages : {current, old}) {
    for (int round = 0; round < 300; ++round) {
      dice.Shuffle(messages);
      TimelineModel model;
      for (int repeat = 0; repeat < 2; ++repeat) {
        Feed(model, messages);
        ASSERT_EQ(model.completed_inferences(), 1);
      }
      ASSERT_THAT(model.FindEntity(0)->events(), ElementsAre(ModelEvent{2, "end_of_life", 7, 8}));
      ASSERT_THAT(model.Unresolved(), IsEmpty());
      ASSERT_THAT(model.Conflicts(), IsEmpty());
    }
  }
}

TEST(TimelineModel, ALinkWithNoAttributeMeansChildUnlessTheOldIdiomSaysMore) {
  TimelineModel model;
  Feed(model, {Label{101, "connection"}, Entity{1}, Entity{2}, Entity{3},
               Relationship{Link::kRetention, 4, 1, 2}, Relationship{Link::kRetention, 5, 1, 3},
               Relationship{Link::kLabel, 6, 5, 101}, Relationship{Link::kRetention, 7, 1, 2}});
  EXPECT_THAT(model.FindEntity(1)->children(), ElementsAre(model.FindEntity(2)));
  EXPECT_THAT(model.FindEntity(1)->outputs(), ElementsAre(model.FindEntity(3)));
}

TEST(TimelineModel, ReportsWhatDoesNotResolveAndWhatConflicts) {
  TimelineModel model;
  Feed(model, {Entity{1}, Relationship{Link::kRetention, 2, 1, 50}, EventClass{3, 51},
               Label{4, "a"}, Label{4, "b"}, Event{1, 1, 1}, Event{1, 1, 5}, Event{2, 1, 5}});
  EXPECT_THAT(model.Unresolved(), ElementsAre(50, 51));
  EXPECT_THAT(model.Conflicts(), ElementsAre(1, 4, 5));
  EXPECT_THAT(model.FindEntity(1)->children(), IsEmpty());
  EXPECT_EQ(model.FindLabel(4), "a");
  EXPECT_FALSE(model.FindEntity(50));
  EXPECT_FALSE(model.FindLabel(99));
}

TEST(TimelineModel, AGuidIsOneEntityHoweverFarAheadOfTheOthersItCame) {
  constexpr Guid kCount = 100'000;
  TimelineModel model;
  for (int pass = 0; pass < 2; ++pass) {
    for (Guid guid = kCount; guid > 0; --guid) model.OnEntity({guid}, {});
    for (Guid guid = 1; guid <= kCount; ++guid) model.OnEntity({guid << 32}, {});
  }
  std::size_t entities = 0;
  model.ForEachEntity([&](ModelEntity entity) {
    if (model.FindEntity(entity.guid()) == entity) ++entities;
  });
  EXPECT_EQ(entities, 2 * kCount);
}

TEST(TimelineModel, CountsMessagesPastItsLimit) {
  TimelineModel model(3);
  Feed(model, {Entity{1}, Label{2, std::string(200, 'x')}, Entity{3}});
  EXPECT_TRUE(model.FindEntity(1));
  EXPECT_FALSE(model.FindLabel(2));
  EXPECT_EQ(model.ignored_messages(), 2);
}

// The messages are those that Arm NN sends for each execution of a workload.
TEST(TimelineModel, TakesAtMost150BytesAnEvent) {
  const auto heap = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const std::size_t before = heap();
  TimelineModel model;
  Feed(model, {Label{1, "type"}, Label{2, "workload_execution"}, Label{3, "child"},
               EventClass{4, 3}, Entity{5}});
  // Just past a doubling of the hash table, with GUIDs whose low 32 bits are all the same.
  constexpr std::size_t kEvents = 2 * (65536 / 3 + 1);
  Guid last = 0;
  const auto next = [&] { return last += Guid{1} << 32; };
  for (std::size_t i = 0; i < kEvents / 2; ++i) {
    const Guid run = next(), start = next(), end = next();
    Feed(model, {Entity{run}, Relationship{Link::kLabel, next(), run, 2, 1},
                 Relationship{Link::kRetention, next(), 5, run, 3},
                 Relationship{Link::kRetention, next(), 5, run, 3}, Event{1, 1, start},
                 Relationship{Link::kExecution, next(), run, start, 4}, Event{2, 1, end},
                 Relationship{Link::kExecution, next(), run, end, 4}});
  }
  ASSERT_EQ(model.event_count(), kEvents);
  if (heap() == before) GTEST_SKIP() << "A sanitizer has replaced malloc.";
  RecordProperty("bytes_per_event", static_cast<int>((heap() - before) / kEvents));
  EXPECT_LE((heap() - before) / kEvents, 150);
}

}  // namespace
}  // namespace pipecheck::hosting
