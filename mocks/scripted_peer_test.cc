#include "pipecheck/mocks/scripted_peer.h"

#include <thread>

#include <gmock/gmock.h>

#include "pipecheck/mocks/fake_clock.h"
#include "pipecheck/mocks/matchers.h"
#include "pipecheck/mocks/memory_pair.h"
#include "pipecheck/mocks/mock_connection.h"
#include "reference/wire/encoder.h"

namespace pipecheck::mocks {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

TEST(ScriptedPeer, HostAnswersInTheTargetsOrder) {
  auto pair = MakeMemoryPair();
  ScriptedTarget target(std::move(pair.target), ByteOrder::kBig);
  ScriptedHost host(std::move(pair.host));
  std::thread other(
      [&] { target.Handshake({.categories = {{.name = "NPU", .counters = {{.name = "Jobs"}}}}}); });
  EXPECT_THAT(host.Handshake(), HasCounter("Jobs"));
  other.join();

  host.Send(PeriodicSelection{.period = 5ms, .uids = {1}});
  EXPECT_THAT(target.Await<PeriodicSelection>(), IsSelection(5ms, ElementsAre(1)));
  target.SendBytes(Bytes{0, 0, 0});
  target.connection().Close();
  host.AwaitHangUp();
  EXPECT_THAT(host.defects(), ElementsAre(testing::Field(&Defect::kind, DefectKind::kCutOff)));
}

TEST(ScriptedPeer, ATimeoutSaysWhatCameInstead) {
  FakeClock clock;
  auto pair = MakeMemoryPair({.clock = &clock});
  ScriptedTarget target(std::move(pair.target));
  ScriptedHost host(std::move(pair.host), {.clock = &clock});
  target.Send(PeriodicCapture{.timestamp = 7, .values = {{1, 2}}});
  EXPECT_THAT([&] { host.Await<CounterDirectory>(); },
              testing::ThrowsMessage<ScriptError>(
                  "Timed out while awaiting counter directory (0/2). Received 1 packets, ending "
                  "with:\n  PeriodicCapture{timestamp: 7, values: [{uid: 1, value: 2}]}"));
  EXPECT_THROW(host.AwaitHangUp(), ScriptError);
}

TEST(MockConnection, MatchesWritesByTheirPacketsAndDeliversBytes) {
  auto connection = std::make_unique<testing::StrictMock<MockConnection>>();
  EXPECT_CALL(*connection, Read)
      .WillRepeatedly(Deliver(Encoder().Encode(Metadata{.versions = FullVersionTable()})));
  EXPECT_CALL(*connection,
              Write(DecodesTo(Side::kHost, ElementsAre(IsPacket<Acknowledgement>())), testing::_));
  EXPECT_THROW(ScriptedHost(std::move(connection)).Handshake(), ScriptError);
}

TEST(Matchers, TellPacketsApart) {
  const Packet capture = JobCapture{.values = {{3, 42}}};
  EXPECT_THAT(capture, HasValue(3, 42));
  EXPECT_THAT(capture, Not(HasValue(3, 41)));
  EXPECT_THAT(capture, Not(HasValue(4, 42)));
  EXPECT_THAT(capture, Not(HasCounter(testing::_)));
  const TimelineMessages messages{{Entity{1}, Label{2, "conv"}}};
  EXPECT_THAT(messages, HasLabel("conv"));
  EXPECT_THAT(messages, Not(HasLabel("relu")));
  EXPECT_THAT((Bytes{0, 0, 1}), Not(DecodesTo(Side::kHost, testing::_)));
}

TEST(Printers, ShowFieldsAndEscapeText) {
  using testing::PrintToString;
  EXPECT_THAT(PrintToString(Packet(PeriodicSelection{.period = 2ms, .uids = {4, 5}})),
              HasSubstr("PeriodicSelection{period: 2000 us, uids: [4, 5]}"));
  EXPECT_EQ(PrintToString(TimelineMessages{
                {Label{2, "a\x1b"}, Relationship{RelationshipType::kData, 3, 4, 5, 6}}}),
            R"(TimelineMessages{messages: [Label{guid: 2, text: "a\x1b"}, )"
            "Relationship{type: data, guid: 3, head: 4, tail: 5, attribute: 6}]}");
  EXPECT_THAT(PrintToString(JobSelection{.uids = std::vector<Uid>(40)}), HasSubstr("and 8 more]"));
}

}  // namespace
}  // namespace pipecheck::mocks
