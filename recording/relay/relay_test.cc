#include "recording/relay/relay.h"

#include <gmock/gmock.h>

#include "recording/testing/fake_armnn.h"

namespace pipecheck::relay {
namespace {

using recording::EncodeAll;
using recording::FakeArmnn;
using recording::Reading;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

constexpr std::size_t kLimit = 40'000;

class RelayTest : public testing::Test {
 protected:
  void Armnn(const FakeArmnn::Packets& packets) { relay_.FromArmnn(EncodeAll(packets)); }
  void Host(const FakeArmnn::Packets& packets) { relay_.FromHost(EncodeAll(packets)); }

  // In pieces that end anywhere.
  const Bytes& Read() {
    while (!relay_.output().empty()) {
      const ByteView piece =
          relay_.output().first(std::min<std::size_t>(relay_.output().size(), 37));
      received_.insert(received_.end(), piece.begin(), piece.end());
      relay_.Consume(piece.size());
    }
    return received_;
  }

  void StartArmnn() {
    Armnn(FakeArmnn::Greet());
    Armnn(FakeArmnn::Greet());
    EXPECT_EQ(relay_.TakeCommands(), EncodeAll({Acknowledgement{}}));
    Armnn(armnn_.Acknowledge());
    Armnn(armnn_.Load(2));
  }

  void Meet() {
    received_.clear();
    relay_.Connect();
    EXPECT_EQ(Read(), EncodeAll(FakeArmnn::Greet()));
    Host({Acknowledgement{}, FakeArmnn::Echo().front()});
    Armnn(FakeArmnn::Echo());
  }

  static auto Runs(std::uint64_t count) {
    return ElementsAre(Pair("in", count), Pair("inference", count), Pair("l1", count),
                       Pair("l2", count));
  }

  FakeArmnn armnn_;
  Relay relay_{kLimit};
  Bytes received_;
};

TEST_F(RelayTest, AFirstHostThatAcknowledgesLateMissesNothing) {
  relay_.Connect();
  StartArmnn();
  for (int i = 0; i < 3; ++i) Armnn(armnn_.Infer());
  EXPECT_EQ(Read(), EncodeAll(FakeArmnn::Greet()));
  Host({Acknowledgement{}});
  const Reading reading(Read());
  EXPECT_THAT(reading.runs, Runs(3));
  EXPECT_THAT(reading.Lost(), IsEmpty());
  EXPECT_THAT(relay_.TakeCommands(), IsEmpty());
}

TEST_F(RelayTest, ALaterHostGetsTheStructureAndOnlyWholeInferencesOfItsOwnTime) {
  StartArmnn();
  // The last size leaves the final link alone in its packet.
  for (const std::size_t most : {8, 9, 13, 30}) {
    const FakeArmnn::Packets under_way = armnn_.Infer(most);
    Armnn({under_way.begin(), under_way.begin() + 2});
    Meet();
    Armnn({under_way.begin() + 2, under_way.end()});
    Armnn(armnn_.Sample());
    Armnn(armnn_.Infer(most));
    Armnn(armnn_.Sample());

    const Reading reading(Read());
    EXPECT_THAT(reading.runs, Runs(1)) << most;
    EXPECT_EQ(reading.counted, 1);
    EXPECT_THAT(reading.totals.Caveats(), IsEmpty());
    EXPECT_THAT(reading.Lost(), IsEmpty());
    relay_.Disconnect();
    EXPECT_EQ(relay_.TakeCommands(),
              EncodeAll({FakeArmnn::Echo().front(), PeriodicSelection{.empty = true}}));
  }
}

TEST_F(RelayTest, ItWakesARuntimeThatMayBeShuttingDownAndNoOther) {
  StartArmnn();
  Meet();
  relay_.TakeCommands();
  Armnn(armnn_.Infer());
  for (int i = 0; i < 100; ++i) Armnn(armnn_.Sample());
  Armnn(armnn_.Unload());
  Armnn(armnn_.Sample());
  EXPECT_THAT(relay_.TakeCommands(), IsEmpty());
  Armnn(armnn_.Sample());
  EXPECT_EQ(relay_.TakeCommands(), EncodeAll({Acknowledgement{}}));
  for (int i = 0; i < 100; ++i) Armnn(armnn_.Sample());
  EXPECT_EQ(relay_.TakeCommands(), EncodeAll(FakeArmnn::Packets(3, Acknowledgement{})));
}

TEST_F(RelayTest, ItKeepsOneWorkloadForEachLayerHoweverLongArmnnRuns) {
  StartArmnn();
  Armnn(armnn_.Infer());
  Meet();
  const std::size_t early = Read().size();
  relay_.Disconnect();
  for (int i = 0; i < 1000; ++i) Armnn(armnn_.Infer());
  Meet();
  EXPECT_NEAR(Read().size(), early, 8);  // The report's timestamp may have gained digits.
}

TEST_F(RelayTest, StructureThatItHadNoRoomForIsALoss) {
  StartArmnn();
  Armnn(armnn_.Load(100));
  Meet();
  EXPECT_THAT(Reading(Read()).Lost(), ElementsAre(Pair("packets", 1)));
}

TEST_F(RelayTest, TheTimelineIsSwitchedWithoutArmnnSendingItsStructureAgain) {
  StartArmnn();
  Meet();
  relay_.TakeCommands();
  Armnn(armnn_.Infer());
  Host({DeactivateTimeline{}});
  Armnn(armnn_.Infer());
  EXPECT_THAT(Reading(Read()).runs, IsEmpty());
  EXPECT_THAT(relay_.TakeCommands(), IsEmpty());
  Host({ActivateTimeline{}});
  Armnn(armnn_.Infer());
  EXPECT_THAT(Reading(Read()).runs, Runs(1));
}

TEST_F(RelayTest, ItCountsAllThatAStalledHostCosts) {
  StartArmnn();
  Meet();
  Armnn(armnn_.Sample());
  Read();
  for (int i = 0; i < 100; ++i) {
    Armnn(armnn_.Infer());
    Armnn(armnn_.Sample());
  }
  EXPECT_LT(relay_.backlog(), kLimit + 4096);
  EXPECT_TRUE(relay_.dropping());
  Read();
  EXPECT_FALSE(relay_.dropping());
  Armnn(armnn_.Infer());

  const Reading reading(Read());
  const std::uint64_t missing = 101 - reading.runs.at("inference");
  EXPECT_GT(missing, 0);
  EXPECT_THAT(reading.Lost(),
              ElementsAre(Pair("captures", 100 - reading.counted),
                          Pair("packets", testing::AnyOf(2 * missing, 2 * missing - 1))));
}

TEST_F(RelayTest, ArmnnGetsOnlyWholeCommandsThatItKnows) {
  StartArmnn();
  Meet();
  relay_.TakeCommands();
  const Bytes stream =
      EncodeAll({RawPacket{MakePacketType(9, 1), {1, 2}}, FakeArmnn::Echo().front()});
  for (const std::uint8_t& byte : stream) {
    EXPECT_THAT(relay_.TakeCommands(), IsEmpty());
    relay_.FromHost({&byte, 1});
  }
  EXPECT_EQ(relay_.TakeCommands(), EncodeAll(FakeArmnn::Echo()));

  relay_.FromHost(Bytes(8, 0x7f));
  EXPECT_FALSE(relay_.connected());
}

}  // namespace
}  // namespace pipecheck::relay
