#include "pipecheck/host/host_session.h"

#include <stdexcept>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "pipecheck/host/packet_log.h"
#include "pipecheck/host/timeline_decoder.h"
#include "reference/host/testing/helpers.h"

namespace pipecheck::hosting {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using State = HostSession::State;

const PeriodicSelection kAll{10ms, {0, 4, 5, 0xffff}};

struct Fixture {
  explicit Fixture(SessionOptions options = {}, ByteOrder byte_order = kNativeOrder)
      : order(byte_order), session(std::move(options), {}) {}

  // Gives the host's answer.
  Packets Send(const Packets& packets) {
    session.Receive(Encoded(packets, order), {});
    return Commands();
  }
  Packets Commands() { return Decoded(session.TakeOutput(), order); }

  ByteOrder order;
  HostSession session;
};

TEST(HostSession, AcknowledgesAndCapturesEverythingInTheTargetsByteOrder) {
  for (const ByteOrder order : {ByteOrder::kLittle, ByteOrder::kBig}) {
    Fixture fixture({}, order);
    EXPECT_EQ(fixture.Send({SomeMetadata()}), (Packets{Acknowledgement{}, ActivateTimeline{}}));
    EXPECT_EQ(fixture.Send({SomeMetadata(), SomeDirectory()}), Packets{kAll});
    EXPECT_EQ(fixture.session.order(), order);
    EXPECT_EQ(fixture.session.metadata(), SomeMetadata());
  }
}

TEST(HostSession, TakesAStreamByteByByte) {
  Fixture fixture({}, ByteOrder::kBig);
  for (const std::uint8_t byte : Encoded({SomeMetadata(), SomeDirectory()}, ByteOrder::kBig)) {
    fixture.session.Receive(Bytes{byte}, {});
  }
  EXPECT_EQ(fixture.Commands(), (Packets{Acknowledgement{}, ActivateTimeline{}, kAll}));
}

TEST(HostSession, ChangesAndStopsTheCapture) {
  Fixture fixture({.capture = {.counters = false, .timeline = false}});
  EXPECT_EQ(fixture.Send({SomeMetadata(), SomeDirectory()}),
            (Packets{Acknowledgement{}, DeactivateTimeline{}}));
  fixture.session.SetCapture({.period = 1s, .wanted = [](const auto& it) { return it.core == 1; }});
  EXPECT_EQ(fixture.Commands(), (Packets{ActivateTimeline{}, PeriodicSelection{1s, {5}}}));
  fixture.session.SetCapture({.counters = false});
  EXPECT_EQ(fixture.Commands(), Packets{PeriodicSelection{.empty = true}});
  EXPECT_THROW(fixture.session.SetCapture({.period = 0s}), std::invalid_argument);
  EXPECT_THROW(fixture.session.SetCapture({.period = 2h}), std::invalid_argument);
}

TEST(HostSession, ASelectionForAJobTakesThePlaceOfThePeriodicOne) {
  Fixture fixture;
  fixture.Send({SomeMetadata(), SomeDirectory()});
  fixture.session.SetCapture({.wanted = [](const auto& it) { return it.core == 1; }, .job = 77});
  EXPECT_EQ(fixture.Commands(), (Packets{PeriodicSelection{.empty = true}, JobSelection{77, {5}}}));
  fixture.session.SetCapture({.counters = false});
  EXPECT_EQ(fixture.Commands(), Packets{JobSelection{.empty = true}});
}

TEST(HostSession, NamesUidsByTheLatestDirectory) {
  Fixture fixture;
  fixture.Send({SomeMetadata(), SomeDirectory()});
  EXPECT_EQ(fixture.session.FindCounter(5)->record->name, "Cycles");
  EXPECT_EQ(fixture.session.FindCounter(5)->core, 1);
  EXPECT_FALSE(fixture.session.FindCounter(3));
  EXPECT_FALSE(fixture.session.FindCounter(6));
  EXPECT_EQ(fixture.Send({CounterDirectory{}}), Packets{PeriodicSelection{.empty = true}});
  EXPECT_FALSE(fixture.session.FindCounter(5));
}

TEST(HostSession, SelectsEachUidOfTheOldDirectoryOnce) {
  Fixture fixture({}, ByteOrder::kLittle);
  fixture.session.Receive(Recording("armnn-20.02"), {});
  EXPECT_EQ(fixture.Commands().back(),
            Packet(PeriodicSelection{10ms, {10, 11, 12, 13, 14, 15, 16}}));
  EXPECT_EQ(fixture.session.FindCounter(13)->core, 3);
}

TEST(HostSession, DoesNotAcknowledgeWhatItCannotTrust) {
  const std::pair<Packet, const char*> openings[] = {
      {Metadata{.magic = 7}, "Bad stream metadata"},
      {Metadata{.version = MakeVersion(2, 0, 0)}, "Bad stream metadata"},
      {SomeDirectory(), "metadata first"}};
  for (const auto& [packet, why] : openings) {
    Fixture fixture;
    EXPECT_THAT(fixture.Send({packet, SomeMetadata()}), IsEmpty());
    EXPECT_THAT(fixture.session.error(), HasSubstr(why));
  }
}

TEST(HostSession, EndsOnAnAmbiguousDirectory) {
  CounterDirectory directory = SomeDirectory();
  directory.categories[0].counters.push_back({.first_uid = 4, .last_uid = 4, .name = "Again"});
  Fixture fixture;
  fixture.Send({SomeMetadata(), directory});
  EXPECT_THAT(fixture.session.error(), HasSubstr("Bad counter directory"));
}

TEST(HostSession, RefusesAHugeClaimOnItsHeaderAlone) {
  Fixture fixture;
  fixture.Send({SomeMetadata()});
  Bytes header(kHeaderSize);
  StoreHeader(header.data(), PacketType::kPeriodicCapture, 1 << 30, kNativeOrder);
  fixture.session.Receive(header, {});
  EXPECT_THAT(fixture.session.error(), HasSubstr("claims 1073741824"));
}

TEST(HostSession, EndsWhenCommandsPileUp) {
  Fixture fixture({.max_backlog = 100});
  fixture.Send({SomeMetadata()});
  fixture.Send(Packets(10, SomeDirectory()));
  EXPECT_THAT(fixture.session.error(), HasSubstr("does not read"));
}

TEST(HostSession, OnlyTheHandshakeHasADeadline) {
  Fixture silent({.handshake_timeout = 5s});
  silent.session.Tick(silent.session.deadline() - 1ns);
  EXPECT_EQ(silent.session.state(), State::kAwaitingMetadata);
  silent.session.Tick(TimePoint(5s));
  EXPECT_EQ(silent.session.state(), State::kEnded);

  Fixture idle({.handshake_timeout = 5s});
  idle.Send({SomeMetadata()});
  idle.session.Tick(TimePoint(1000h));
  EXPECT_EQ(idle.session.state(), State::kActive);
}

TEST(HostSession, TellsACutPacketFromAnOrderlyEnd) {
  for (const bool cut : {false, true}) {
    Fixture fixture;
    fixture.Send({SomeMetadata()});
    if (cut) fixture.session.Receive(Bytes{0, 0}, {});
    fixture.session.OnHangUp();
    EXPECT_EQ(fixture.session.error().empty(), !cut);
    EXPECT_FALSE(fixture.session.Send(DirectoryRequest{}));
  }
}

TEST(HostSession, HandlersGetTheirTypesAndCanReply) {
  Fixture fixture;
  std::vector<PacketType> seen;
  fixture.session.AddHandler(Handler([&](const Delivery& delivery, HostSession& session) {
                               seen.push_back(delivery.frame().type);
                               session.Send(JobSelection{7, {4}});
                             }),
                             {PacketType::kPreJobCapture});
  fixture.Send({SomeMetadata()});
  EXPECT_EQ(fixture.Send({PeriodicCapture{}, JobCapture{}}), (Packets{JobSelection{7, {4}}}));
  EXPECT_THAT(seen, ElementsAre(PacketType::kPreJobCapture));
}

TEST(TimelineDecoder, CallsBackForEachKindOfMessage) {
  struct Counter : TimelineDecoder {
    void OnDirectory(const TimelineDirectory& /*directory*/) override { ++directories; }
    void OnLabel(const LabelView& /*label*/, MessagePlace /*place*/) override { ++labels; }
    void OnEvent(const Event& /*event*/, MessagePlace /*place*/) override { ++events; }
    int directories = 0, labels = 0, events = 0;
  };
  const auto counter = std::make_shared<Counter>();
  Fixture fixture;
  fixture.session.AddHandler(counter);
  fixture.session.Receive(Recording("armnn-20.08-file-only"), {});
  EXPECT_EQ(counter->directories, 1);
  EXPECT_EQ(counter->labels, 34);
  EXPECT_EQ(counter->events, 61);
}

TEST(PacketLog, DescribesPacketsAsPlainTextAndGoesOnAfterAFault) {
  Fixture fixture({}, ByteOrder::kBig);
  std::vector<std::string> lines;
  fixture.session.AddHandler(
      MakePacketLog([&](std::string_view line) { lines.emplace_back(line); }));
  const RawPacket odd{PacketType::kPeriodicCapture, {1, 2, 3}};
  fixture.Send({Metadata{.pid = 9, .process_name = "a\x1b[2J\n"}, SomeDirectory(), odd, odd,
                PeriodicCapture{1'002'003'004, {{5, 42}, {9, 1}}}, StandardTimelineDirectory(),
                TimelineMessages{{Entity{1}, Entity{2}}}});
  fixture.session.OnHangUp();
  EXPECT_THAT(lines, ElementsAre(HasSubstr(R"("a\x1b[2J\x0a", pid 9)"), "[0] counter directory:",
                                 R"([0]   uid 4 to 5: "Cycles" in "NPU", delta)", HasSubstr("Jobs"),
                                 HasSubstr("Last"), HasSubstr("skipped"),
                                 HasSubstr("fault at byte"), HasSubstr("skipped"),
                                 R"([0] capture at 1.002003 s: "Cycles"[1] 42, unknown uid 9 1)",
                                 HasSubstr("timeline directory"), HasSubstr("entities 2"),
                                 "[0] disconnected"));
}

}  // namespace
}  // namespace pipecheck::hosting
