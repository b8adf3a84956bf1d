#include <gmock/gmock.h>

#include "recording/profile/guid_runs.h"
#include "recording/testing/fake_armnn.h"
#include "reference/wire/loss_report.h"

namespace pipecheck::recording {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Key;
using testing::Pair;

// Its own 7, 4 for the input's workload, and 8 for each of 4 executions.
constexpr std::uint64_t kGuidsPerInference = 43;

class ArmnnLosses : public testing::Test {
 protected:
  ArmnnLosses() {
    Send(FakeArmnn::Greet());
    Send(armnn_.Acknowledge());
    Send(FakeArmnn::Echo());
    Send(armnn_.Load(3));
  }

  void Send(const FakeArmnn::Packets& packets) {
    sent_.insert(sent_.end(), packets.begin(), packets.end());
  }
  // For so many periods, with 5 inferences in each.
  void Work(int periods, bool sends_timeline = true, bool sends_samples = true) {
    for (int period = 0; period < periods; ++period) {
      for (int i = 0; i < 5; ++i) {
        const FakeArmnn::Packets inference = armnn_.Infer();
        if (sends_timeline) Send(inference);
      }
      const FakeArmnn::Packets sample = armnn_.Sample();
      if (sends_samples) Send(sample);
    }
  }
  void Idle(int periods, bool sends_samples) {
    for (int period = 0; period < periods; ++period) {
      const FakeArmnn::Packets sample = armnn_.Sample();
      if (sends_samples) Send(sample);
    }
  }
  std::map<std::string, std::uint64_t> Lost() const {
    const Bytes stream = EncodeAll(sent_);
    auto lost = Reading(stream).Lost();
    EXPECT_EQ(Reading(stream, /*slices=*/false).Lost(), lost);
    return lost;
  }

  FakeArmnn armnn_;
  FakeArmnn::Packets sent_;
};

TEST_F(ArmnnLosses, AStallTakesInferencesAndSamples) {
  Work(3);
  Work(5, false, false);
  Work(3);
  EXPECT_THAT(Lost(), ElementsAre(Pair("guids", 25 * kGuidsPerInference)));
}

TEST_F(ArmnnLosses, TheCounterShowsAShortDrop) {
  Work(3);
  Work(1, false, true);
  Work(3);
  EXPECT_THAT(Lost(), ElementsAre(Pair("guids", 5 * kGuidsPerInference)));
}

TEST_F(ArmnnLosses, TheCounterShowsAShortDropThatTookASample) {
  Work(3);
  Work(1, true, false);
  armnn_.Infer();
  Idle(1, false);
  Work(3);
  EXPECT_THAT(Lost(), ElementsAre(Pair("guids", kGuidsPerInference)));
}

TEST_F(ArmnnLosses, APacketIsMissingInsideAnInference) {
  Work(3);
  FakeArmnn::Packets inference = armnn_.Infer(13);
  inference.erase(inference.begin() + 2);
  Send(inference);
  Work(3);
  EXPECT_THAT(Lost(), ElementsAre(Key("guids")));
}

TEST_F(ArmnnLosses, WithoutCountersARareGapIsADrop) {
  Work(3, true, false);
  Work(1, false, false);
  Work(3, true, false);
  EXPECT_THAT(Lost(), ElementsAre(Key("guids")));
}

TEST_F(ArmnnLosses, AStallOutlastsTheLastInference) {
  Work(3);
  Work(30, false, false);
  Idle(3, true);
  EXPECT_THAT(Lost(), ElementsAre(Key("silence")));
}

TEST_F(ArmnnLosses, ALateSampleIsNoLoss) {
  Work(3);
  Idle(50, false);
  Work(3);
  Idle(5, true);
  Idle(50, false);
  Idle(1, true);
  EXPECT_THAT(Lost(), IsEmpty());
}

TEST_F(ArmnnLosses, AnotherRuntimeIsNoLoss) {
  for (int turn = 0; turn < 6; ++turn) {
    Work(1);
    armnn_.SpendGuids(10 * kGuidsPerInference);
    Idle(5, /*sends_samples=*/turn != 2);
  }
  EXPECT_THAT(Lost(), IsEmpty());
}

TEST_F(ArmnnLosses, BuildingANetworkIsNoLoss) {
  Work(3);
  armnn_.SpendGuids(500);
  Idle(10, false);
  Send(armnn_.Load(2));
  Work(3);
  EXPECT_THAT(Lost(), IsEmpty());
}

TEST_F(ArmnnLosses, ATimelineThatWasOffIsNoLoss) {
  Work(3);
  Work(5, false, false);
  Send({StandardTimelineDirectory()});
  Work(3);
  EXPECT_THAT(Lost(), IsEmpty());
}

TEST_F(ArmnnLosses, ATargetThatReportsIsTakenAtItsWord) {
  Send({wire::ToMessages({}, Guid{1} << 62)});
  Work(3);
  Work(5, false, false);
  Work(3);
  EXPECT_THAT(Lost(), IsEmpty());
  Send({wire::ToMessages({.packets = 50, .captures = 5, .from = 1, .to = 2}, (Guid{1} << 62) + 1)});
  EXPECT_THAT(Lost(), ElementsAre(Pair("captures", 5), Pair("packets", 50)));
}

TEST_F(ArmnnLosses, ARunWithoutAnEndIsLostUnlessItWasUnderWay) {
  std::get<Metadata>(sent_.front()).info = "a driver";
  const auto send_without_end = [&] {
    FakeArmnn::Packets inference = armnn_.Infer();
    std::get<TimelineMessages>(inference.back()).messages.pop_back();
    Send(inference);
  };
  Work(3);
  send_without_end();
  Send(armnn_.Infer());
  EXPECT_THAT(Reading(EncodeAll(sent_)).Lost(), IsEmpty());
  Send({StandardTimelineDirectory()});
  Work(3);
  EXPECT_THAT(Reading(EncodeAll(sent_)).Lost(), IsEmpty());
  send_without_end();
  Work(3);
  EXPECT_THAT(Reading(EncodeAll(sent_)).Lost(), ElementsAre(Pair("unfinished_runs", 1)));
}

TEST(GuidRuns, KeepsCountBeyondWhatItRemembers) {
  constexpr std::uint64_t kEvents = 100'000;
  GuidRuns runs(/*smallest_gap=*/3);
  for (std::uint64_t i = 1; i <= kEvents; ++i) {
    runs.Declare(5 * i + 1);  // Out of order, as another thread's would be.
    runs.DeclareEvent({.timestamp = i, .guid = 5 * i});
  }
  std::uint64_t missing = 0;
  for (const GuidRuns::Gap& gap : runs.Gaps()) missing += gap.missing;
  EXPECT_EQ(missing, 3 * (kEvents - 1));
  EXPECT_LT(runs.Gaps().size(), kEvents / 2);
  EXPECT_TRUE(runs.IsDeclared(5 * kEvents + 1));
  EXPECT_FALSE(runs.IsDeclared(5 * kEvents - 1));
}

}  // namespace
}  // namespace pipecheck::recording
