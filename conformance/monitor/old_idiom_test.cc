#include <map>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "conformance/monitor/judge_trace.h"
#include "reference/dice/dice.h"
#include "reference/wire/encoder.h"

namespace pipecheck::conformance {
namespace {

// A network with two connected layers and one inference, as Arm NN 20.05 describes it.
class OldTimeline {
 public:
  using enum RelationshipType;

  explicit OldTimeline(Guid start = kOldStartOfLife, Guid end = kOldEndOfLife) {
    messages = {EventClass{start}, EventClass{end}};
    network = Add("network");
    first = Add("layer");
    second = Add("layer");
    for (const Guid layer : {first, second}) {
      Describe(layer, "name", "a layer");
      Link(kRetention, network, layer);
    }
    Describe(Link(kRetention, first, second), "type", "connection");
    Infer(start, end);
  }

  void Infer(Guid start = kOldStartOfLife, Guid end = kOldEndOfLife) {
    inference = Add("inference");
    Link(kRetention, network, inference);
    Happen(inference, start, 2000);
    last_event = Happen(inference, end, 3000);
  }

  Guid Text(const std::string& text) {
    const auto [label, is_new] = labels_.try_emplace(text, next_++);
    if (is_new) messages.emplace_back(Label{label->second, text});
    return label->second;
  }
  Guid Link(RelationshipType type, Guid head, Guid tail) {
    messages.emplace_back(Relationship{type, next_, head, tail});
    return next_++;
  }
  void Describe(Guid subject, const std::string& key, const std::string& value) {
    const Guid property = Link(kLabel, subject, Text(value));
    Link(kLabel, property, Text(key));
  }
  Guid Add(const std::string& type) {
    const Guid entity = next_++;
    messages.emplace_back(Entity{entity});
    Describe(entity, "type", type);
    return entity;
  }
  Guid Instant(std::uint64_t time) {
    messages.emplace_back(Event{time + 1'000'000'000, 1, next_});
    return next_++;
  }
  Guid Happen(Guid entity, Guid event_class, std::uint64_t time) {
    const Guid event = Instant(time);
    Link(kExecution, entity, event);
    Link(kData, event, event_class);
    return event;
  }

  // Each message gets a packet. `idle` empty packets follow.
  reports::Outcome Judge(int idle = 60) const {
    TraceJudge judge(TraceJudge::Order::kInterleaved);
    Encoder encoder(ByteOrder::kLittle);
    const auto send = [&](const Packet& each) { judge.Feed(Side::kTarget, encoder.Encode(each)); };
    send(Metadata{.versions = FullVersionTable()});
    send(CounterDirectory{});
    send(StandardTimelineDirectory(8, TimelineForm::kOld));
    for (const TimelineMessage& message : messages) send(TimelineMessages{{message}});
    while (idle-- > 0) send(TimelineMessages{});
    return judge.Finish();
  }
  // Apart from the warning about the form itself.
  std::string Broken(int idle = 60) const {
    std::string broken;
    for (const reports::Finding& finding : Judge(idle).findings) {
      if (finding.rule != "timeline.current-form") broken += finding.rule;
    }
    return broken;
  }

  std::vector<TimelineMessage> messages;
  Guid network = 0;
  Guid first = 0;
  Guid second = 0;
  Guid inference = 0;
  Guid last_event = 0;

 private:
  Guid next_ = 0;
  std::map<std::string, Guid> labels_;
};

TEST(OldIdiom, AcceptsACorrectTimelineInAnyOrder) {
  OldTimeline timeline;
  EXPECT_THAT(timeline.Judge().exercised,
              testing::IsSupersetOf({"timeline.link-direction", "timeline.lives"}));
  Dice dice(1);
  for (int round = 0; round < 200; ++round) {
    ASSERT_EQ(timeline.Broken(), "") << round;
    dice.Shuffle(timeline.messages);
  }
}

TEST(OldIdiom, AcceptsAnyMessageAgainByItself) {
  const OldTimeline plain;
  for (const TimelineMessage& message : plain.messages) {
    OldTimeline timeline;
    timeline.messages.push_back(message);
    EXPECT_EQ(timeline.Broken(), "");
  }
}

TEST(OldIdiom, LetsOffARecordingThatEndsBeforeAnAttribute) {
  OldTimeline timeline;
  timeline.messages.pop_back();
  EXPECT_EQ(timeline.Broken(/*idle=*/0), "");
  EXPECT_EQ(timeline.Broken(), "timeline.link-ends");
}

TEST(OldIdiom, TakesNoConnectionOrLinkOfTheTargetsOwnForAChildLink) {
  OldTimeline timeline;
  timeline.Describe(timeline.Link(RelationshipType::kRetention, timeline.second, timeline.second),
                    "type", "connection");
  const Guid back = timeline.Link(RelationshipType::kRetention, timeline.first, timeline.network);
  timeline.Link(RelationshipType::kLabel, back, timeline.Text("belongs to"));
  EXPECT_EQ(timeline.Broken(), "");
}

TEST(OldIdiom, SkipsLivesIfItCannotTellTheClasses) {
  const OldTimeline timeline(1001, 1002);
  EXPECT_EQ(timeline.Broken(), "");
  EXPECT_THAT(timeline.Judge().exercised, testing::Not(testing::Contains("timeline.lives")));
}

TEST(OldIdiom, FindsTheFaultsThatTheCurrentFormCanHave) {
  using enum RelationshipType;
  const std::vector<std::pair<const char*, void (*)(OldTimeline&)>> faults{
      {"timeline.link-direction",
       [](OldTimeline& t) { t.Link(kRetention, t.Add("workload_execution"), t.inference); }},
      {"timeline.containment", [](OldTimeline& t) { t.Link(kRetention, t.first, t.first); }},
      {"timeline.containment",
       [](OldTimeline& t) { t.Link(kRetention, t.Add("network"), t.inference); }},
      {"timeline.link-direction",
       [](OldTimeline& t) {
         t.Describe(t.Link(kRetention, t.network, t.first), "type", "connection");
       }},
      {"timeline.entity-type",
       [](OldTimeline& t) {
         const Guid name = t.Link(kLabel, t.first, t.Text("input"));
         for (const char* key : {"name", "type"}) t.Link(kLabel, name, t.Text(key));
       }},
      {"timeline.link-ends", [](OldTimeline& t) { t.Link(kLabel, t.first, t.Text("no key")); }},
      {"timeline.entity-type", [](OldTimeline& t) { t.Describe(t.first, "type", "network"); }},
      {"timeline.properties",
       [](OldTimeline& t) { t.Link(kRetention, t.network, t.Add("layer")); }},
      {"timeline.event-owner", [](OldTimeline& t) { t.Instant(4000); }},
      {"timeline.event-owner", [](OldTimeline& t) { t.Link(kExecution, t.first, t.last_event); }},
      {"timeline.lives", [](OldTimeline& t) { t.Happen(t.inference, kOldEndOfLife, 4000); }},
  };
  for (const auto& [rule, add] : faults) {
    OldTimeline timeline;
    add(timeline);
    // By the time that a link's attribute is overdue, much else has happened.
    for (int i = 0; i < 1000; ++i) timeline.Infer();
    EXPECT_EQ(timeline.Broken(), rule);
  }
}

}  // namespace
}  // namespace pipecheck::conformance
