#include "conformance/monitor/monitor.h"

#include <gmock/gmock.h>

#include "conformance/monitor/judge_trace.h"
#include "reference/wire/encoder.h"

namespace pipecheck::conformance {
namespace {

using namespace std::chrono_literals;
using testing::AnyOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

const Metadata kHello{.versions = FullVersionTable()};
const CounterDirectory kThree{.categories = {{"c",
                                              {{1, 1, 0, 0, {}, {}, 1, "a"},
                                               {2, 2, 0, 0, {}, {}, 1, "b"},
                                               {3, 3, 0, 0, {}, {}, 1, "c"}}}}};

// A conversation that is judged as it is written.
class Talk {
 public:
  Talk() {
    Target(kHello).Host(Acknowledgement{}).Target(kThree).Target(StandardTimelineDirectory());
  }

  Talk& Target(const Packet& packet) { return Raw(target_.Encode(packet)); }
  Talk& Raw(const Bytes& bytes) {
    judge_.Feed(Side::kTarget, bytes);
    return *this;
  }
  Talk& Host(const Packet& packet) { return RawHost(Encoder(ByteOrder::kLittle).Encode(packet)); }
  Talk& RawHost(const Bytes& bytes) {
    judge_.Feed(Side::kHost, bytes);
    return *this;
  }
  Talk& Select(const PeriodicSelection& selection) { return Host(selection).Target(selection); }
  Talk& Samples(int count, Uid uid, std::uint64_t step = 10'000'000) {
    while (count-- > 0) Target(PeriodicCapture{time_ += step, {{uid, 5}}});
    return *this;
  }
  Talk& Idle(int packets) {
    while (packets-- > 0) Target(TimelineMessages{});
    return *this;
  }

  std::vector<std::string> Broken() {
    std::vector<std::string> broken;
    for (const auto& finding : judge_.Finish().findings) {
      broken.push_back(finding.rule + (finding.hint.empty() ? "" : ": " + finding.hint));
    }
    return broken;
  }
  reports::Outcome Finish() { return judge_.Finish(); }

 private:
  TraceJudge judge_{TraceJudge::Order::kInterleaved};
  Encoder target_{ByteOrder::kLittle};
  std::uint64_t time_ = 1'000'000'000;
};

TEST(Monitor, DoesNotTakeUidsBeforeAnUnknownPacketForAHeader) {
  // The last 8 bytes of this selection read as the header of another.
  const PeriodicSelection stop{0us, {4, 2, 5}};
  EXPECT_THAT(Talk()
                  .Host(stop)
                  .Target(PeriodicSelection{.empty = true})
                  .Host(RawPacket{PacketType{8 << 16}, {}})
                  .Select({10ms, {1}})
                  .Broken(),
              Not(AnyOf(Contains(HasSubstr("8 too long")), Contains(HasSubstr("selection.")))));
}

TEST(Monitor, DoesNotJudgeEchoesOnceTheHostsFramingIsLost) {
  EXPECT_THAT(
      Talk().Select({10ms, {1}}).RawHost(Bytes(8, 0x77)).Select({10ms, {2}}).Samples(5, 2).Broken(),
      ElementsAre(HasSubstr("host.well-formed-commands")));
}

TEST(Monitor, TakesNoEchoForWrongHoweverManyWereDroppedBeforeIt) {
  const auto broken = [](int dropped, const Packet& first, const Packet& last, const Packet& echo) {
    Talk talk;
    for (int i = 0; i < dropped; ++i) talk.Host(first);
    return talk.Host(last).Target(echo).Broken();
  };
  for (const int dropped : {1, 63, 64, 65, 1000}) {
    const auto periodic = [](Uid uid) { return PeriodicSelection{10ms, {uid}}; };
    EXPECT_THAT(broken(dropped, periodic(1), periodic(2), periodic(2)), IsEmpty()) << dropped;
    EXPECT_THAT(broken(dropped, periodic(1), periodic(2), periodic(3)),
                ElementsAre("selection.echo-matches"));
    const auto job = [](Uid uid) { return JobSelection{7, {uid}}; };
    EXPECT_THAT(broken(dropped, job(1), job(2), job(2)), IsEmpty()) << dropped;
    EXPECT_THAT(broken(dropped, job(1), job(2), job(3)), ElementsAre("job.echo-matches"));
  }
}

TEST(Monitor, LetsSamplesInFlightCrossAnEcho) {
  const PeriodicSelection next{10ms, {2}};
  EXPECT_THAT(Talk()
                  .Select({10ms, {1}})
                  .Samples(5, 1)
                  .Host(next)
                  .Samples(1, 2)
                  .Target(next)
                  .Samples(1, 1)
                  .Samples(5, 2)
                  .Broken(),
              IsEmpty());
  EXPECT_THAT(Talk().Select({10ms, {1}}).Select(next).Samples(5, 1).Broken(),
              ElementsAre("capture.only-selected"));
  EXPECT_THAT(Talk().Select({10ms, {1}}).Samples(1, 3).Broken(),
              ElementsAre("capture.only-selected"));
  EXPECT_THAT(Talk().Select({10ms, {1}}).Select({.empty = true}).Samples(5, 1).Broken(),
              ElementsAre("selection.stops"));
}

TEST(Monitor, AllowsOneMinimumPeriod) {
  const auto asked = [](auto first, auto second) {
    return Talk()
        .Host(PeriodicSelection{1ms, {1, 2}})
        .Target(PeriodicSelection{first, {2, 1}})
        .Host(PeriodicSelection{80ms, {1, 2}})
        .Target(PeriodicSelection{second, {1, 2}})
        .Broken();
  };
  EXPECT_THAT(asked(50ms, 80ms), IsEmpty());
  EXPECT_THAT(asked(500ms, 500ms), IsEmpty());
  EXPECT_THAT(asked(2ms, 160ms), ElementsAre("selection.echo-matches"));
  EXPECT_THAT(asked(10ms, 10ms), ElementsAre("selection.echo-matches"));
}

TEST(Monitor, LetsATargetKeepToASetsCount) {
  CounterDirectory directory = kThree;
  directory.sets = {{1, 1, "s"}};
  directory.categories[0].counters[0].set = directory.categories[0].counters[1].set = 1;
  const auto echoed = [&](std::vector<Uid> uids) {
    return Talk()
        .Target(directory)
        .Host(PeriodicSelection{10ms, {1, 2, 3}})
        .Target(PeriodicSelection{10ms, std::move(uids)})
        .Broken();
  };
  EXPECT_THAT(echoed({2, 3}), IsEmpty());
  EXPECT_THAT(echoed({1, 2}), ElementsAre("selection.echo-matches"));
}

TEST(Monitor, NamesTheUnitOfTimesInARecording) {
  EXPECT_THAT(Talk().Select({10ms, {1}}).Samples(6, 1, 10'000).Broken(),
              ElementsAre(HasSubstr("microseconds")));
  EXPECT_THAT(Talk().Select({10ms, {1}}).Samples(6, 1, 0).Broken(),
              ElementsAre(HasSubstr("period")));
  EXPECT_THAT(Talk().Select({10ms, {1}}).Samples(1, 1, kWallClockFrom).Broken(),
              ElementsAre(HasSubstr("wall clock")));
}

TEST(Monitor, RecognisesPaddedPairsWhoseLengthFits) {
  Bytes body(8 + 3 * 8);
  for (std::uint8_t uid = 1; uid <= 3; ++uid) body[8 * uid] = uid;
  EXPECT_THAT(Talk()
                  .Select({10ms, {1, 2, 3}})
                  .Target(RawPacket{PacketType::kPeriodicCapture, body})
                  .Broken(),
              ElementsAre(HasSubstr("capture.packed-pairs: The pairs look padded")));
}

TEST(Monitor, RecognisesALengthThatIncludesTheHeader) {
  for (const Packet& packet :
       {Packet{kThree}, Packet{PeriodicCapture{1}}, Packet{TimelineMessages{{Entity{1}}}}}) {
    Bytes bytes = Encoder(ByteOrder::kLittle).Encode(packet);
    Store(&bytes[4], static_cast<std::uint32_t>(bytes.size()), ByteOrder::kLittle);
    EXPECT_THAT(Talk().Raw(bytes).Target(StandardTimelineDirectory()).Broken(),
                ElementsAre(HasSubstr("framing.length: The length is 8 too long")));
  }
}

TEST(Monitor, DoesNotJudgeWhatAShortLengthLeavesOver) {
  Bytes bytes = Encoder(ByteOrder::kLittle).Encode(kThree);
  Store(&bytes[4], std::uint32_t{28}, ByteOrder::kLittle);
  EXPECT_THAT(Talk().Raw(bytes).Broken(), ElementsAre(HasSubstr("framing.length")));
}

TEST(Monitor, DoesNotTakeTheEndOfAnEchoForAHeader) {
  const PeriodicSelection echo{10ms, {2, 3, 1}};
  const Bytes bytes = Encoder(ByteOrder::kLittle).Encode(echo, {.header_bits = 0x100});
  EXPECT_THAT(Talk().Raw(bytes).Raw(bytes).Broken(), ElementsAre("framing.reserved-bits"));
}

TEST(Monitor, NotesACountInTheLowHalfOfItsWord) {
  Bytes bytes = Encoder(ByteOrder::kLittle).Encode(kThree);
  Store(&bytes[kHeaderSize + 16], std::uint32_t{1}, ByteOrder::kLittle);
  EXPECT_THAT(Talk().Raw(bytes).Finish().notes, ElementsAre(HasSubstr("bits 31 to 16")));
}

TEST(Monitor, CallsNoUidUndeclaredAfterABackwardSpan) {
  CounterDirectory directory = kThree;
  directory.categories[0].counters.push_back({9, 8, 0, 0, {}, {}, 1, "d"});
  EXPECT_THAT(Talk().Target(directory).Select({10ms, {8}}).Broken(),
              ElementsAre(HasSubstr("directory.core-span")));
}

TEST(Monitor, WaitsForADeclarationAndLetsOffTheLastPackets) {
  const TimelineMessages link{{Entity{0}, Relationship{RelationshipType::kRetention, 1, 0, 2}}};
  EXPECT_THAT(Talk().Target(link).Idle(20).Target(TimelineMessages{{Entity{2}}}).Broken(),
              ElementsAre("timeline.properties"));  // The two have no type.
  EXPECT_THAT(Talk().Target(link).Idle(2).Broken(), IsEmpty());
  EXPECT_THAT(Talk().Target(link).Idle(20).Broken(), ElementsAre("timeline.references-resolve"));
}

TEST(Monitor, MissesNoLinkThatItHasStoppedReading) {
  EXPECT_THAT(
      Talk().Target(TimelineMessages{{Event{1'000'000'000, 1, 7}, Entity{7}}}).Idle(60).Broken(),
      ElementsAre("timeline.guid-one-meaning"));
}

TEST(Monitor, IsNotHeldUpByALinkAboutALaterLink) {
  using enum RelationshipType;
  EXPECT_THAT(
      Talk()
          .Target(TimelineMessages{{Label{1, "weight"}, Relationship{kLabel, 2, 3, 1, 1},
                                    Relationship{kData, 3, 1, 1}, Event{1'000'000'000, 1, 7}}})
          .Idle(60)
          .Broken(),
      ElementsAre("timeline.event-owner"));
}

TEST(Monitor, CountsRepeatsOfAFinding) {
  Talk talk;
  for (int i = 0; i < 100; ++i) talk.Target(RawPacket{MakePacketType(9, 9)});
  EXPECT_THAT(talk.Finish().findings, ElementsAre(testing::Field(&reports::Finding::count, 100)));
}

TEST(Monitor, StartsANewSessionOnlyWhereTheMetadataDiffers) {
  const auto after = [](const Metadata& metadata) {
    return Talk()
        .Target(TimelineMessages{{Entity{1}}})
        .Target(metadata)
        .Target(StandardTimelineDirectory())
        .Target(TimelineMessages{{Label{1, "other"}}})
        .Broken();
  };
  EXPECT_THAT(after(kHello), ElementsAre("timeline.guid-one-meaning"));
  EXPECT_THAT(after({.pid = 2, .versions = FullVersionTable()}), IsEmpty());
}

TEST(GuidTable, AgreesWithAMapHoweverTheGuidsRun) {
  GuidTable table;
  std::map<Guid, std::uint32_t> map;
  Guid noise = 1;
  for (std::uint32_t i = 1; i <= 20'000; ++i) {
    noise = noise * 6364136223846793005 + 1;
    for (const Guid guid : {Guid{i}, -Guid{i}, noise, (noise >> 49) + (Guid{1} << 40),
                            Guid{i} << 10, Guid{i % 400} << 32 | i / 400}) {
      const std::uint32_t earlier = map[guid];
      ASSERT_EQ(table.Find(guid), earlier);
      ASSERT_EQ(table.Add(guid, i), earlier);
      if (earlier == 0) map[guid] = i;
    }
  }
  for (const auto& [guid, value] : map) ASSERT_EQ(table.Find(guid), value);
  EXPECT_EQ(table.Find(0), 0);
}

TEST(GuidTable, HashesFewOfTheGuidsThatCountUpFromAnywhere) {
  GuidTable table;
  for (Guid i = 0; i < 20'000; ++i) {
    for (Guid thread = 0; thread < 8; ++thread) table.Add(thread << 48 | (777'777 + i), 1);
  }
  EXPECT_LT(table.hashed().size(), 1600);
}

}  // namespace
}  // namespace pipecheck::conformance
