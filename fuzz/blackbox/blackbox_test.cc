#include <algorithm>
#include <chrono>
#include <sstream>

#include <gtest/gtest.h>

#include "conformance/blame/target_blame.h"
#include "conformance/rules/rules.h"
#include "fuzz/blackbox/failure_shrinker.h"
#include "fuzz/blackbox/generator.h"
#include "pipecheck/mocks/fake_clock.h"
#include "reference/trace/reader/reader.h"
#include "reference/trace/writer.h"
#include "reference/wire/encoder.h"

namespace pipecheck::blackbox {
namespace {

using namespace std::chrono_literals;
using namespace conformance::rules;

constexpr std::uint64_t kSessions = 400;

RuleSet ProvokedBy(const Generator& generator) {
  RuleSet all;
  for (std::uint64_t number = 1; number <= kSessions; ++number) {
    all.merge(conformance::ProvokedBy(generator.Make(number)));
  }
  return all;
}

TEST(Generator, ASeedFixesTheSessions) {
  for (const Side side : {Side::kTarget, Side::kHost}) {
    EXPECT_EQ((Generator{side, 7}.Make(3)), (Generator{side, 7}.Make(3)));
    EXPECT_NE((Generator{side, 7}.Make(3)), (Generator{side, 8}.Make(3)));
    EXPECT_NE((Generator{side, 7}.Make(3)), (Generator{side, 7}.Make(4)));
  }
}

TEST(Generator, ProvokesATargetInEveryWayButThoseSetAside) {
  const RuleSet aside{&kSplitHeader, &kHangUpSurvived, &kMalformedSurvived};
  RuleSet expected{&kSplitBody,     &kHugeLengthSurvived, &kUnknownSurvived, &kUnknownSkipped,
                   &kSecondAck,     &kTinyPeriodSurvived, &kAnswersPromptly, &kJoinedCommands,
                   &kNoAckSurvived, &kSilentUntilAck};
  EXPECT_EQ(ProvokedBy({.uids = {1, 2}, .set_aside = aside}), expected);
  expected.insert(aside.begin(), aside.end());
  EXPECT_EQ(ProvokedBy({.uids = {1, 2}}), expected);
}

TEST(Generator, ProvokesAHostInEveryWay) {
  EXPECT_EQ(ProvokedBy({Side::kHost}),
            (RuleSet{&kHostMetadataOrder, &kHostNewerMinor, &kHostTableEntries, &kHostJoinedPackets,
                     &kHostShortDirectory, &kHostTargetsInTurn, &kHostBigEndian,
                     &kHostRepeatedMetadata, &kHostDirectories, &kHostCaptures, &kHostTimeline,
                     &kHostSplitPackets, &kHostSurvivesMalformed, &kHostSurvivesCutOff,
                     &kHostSurvivesHangUp, &kHostSurvivesGreedy}));
}

TEST(Session, ItsScriptComesBackFromAFile) {
  for (std::uint64_t number = 0; number < kSessions; ++number) {
    const trace::Conversation script = TraceOf(Generator{
        .program = number % 2 == 0 ? Side::kTarget : Side::kHost,
        .uids = {1, 2}}.Make(number));
    std::stringstream file;
    trace::JsonLinesWriter writer(file);
    for (const trace::Chunk& chunk : script) writer.Write(chunk);
    writer.Finish();
    EXPECT_TRUE(trace::ReadConversation(file) == script) << "session " << number;
  }
}

TEST(Session, TheLongPeriodOfAStopAsksForPromptAnswersToo) {
  const Walk walk{.steps = {{SendStep{Encoder().Encode(Acknowledgement{})}},
                            {SendStep{Encoder().Encode(PeriodicSelection{2000s, {}})}}}};
  EXPECT_TRUE(Provokes(walk, {&kAnswersPromptly}));
}

class FailureShrinkerTest : public testing::Test {
 protected:
  // Each round of sessions takes a second.
  FailureShrinker::Result FollowUp(const std::function<bool(const Walk&, Pace)>& fails,
                                   Duration allowed = 1h) {
    const reports::Finding silence{.rule = "session.stays-up", .expected = "an answer"};
    const auto play = [&](std::span<const Walk> sessions, Pace pace) {
      clock_.SleepFor(1s);
      std::vector<reports::Outcome> outcomes(sessions.size());
      for (std::size_t i = 0; i < sessions.size(); ++i) {
        if (fails(sessions[i], pace)) outcomes[i].findings = {silence};
      }
      return outcomes;
    };
    return FailureShrinker{play, 2, clock_, clock_.Now() + allowed}.Run(session_, silence);
  }

  static bool Has(const Walk& session, const Step& move) {
    return std::ranges::count(session.steps, move) > 0;
  }

  mocks::FakeClock clock_;
  Step slow_{SendStep{Encoder().Encode(DirectoryRequest{})}};
  Step fatal_{SendStep{Encoder().Encode(DeactivateTimeline{})}};
  Walk session_{.steps = {slow_, slow_, fatal_}};
};

TEST_F(FailureShrinkerTest, DoesNotTakeASlowAnswerForTheFailure) {
  const FailureShrinker::Result result = FollowUp([&](const Walk& session, Pace pace) {
    return Has(session, fatal_) || (pace == Pace::kHurried && Has(session, slow_));
  });
  EXPECT_EQ(result.session.steps, std::vector{fatal_});
  EXPECT_TRUE(result.outcome);
  EXPECT_FALSE(result.out_of_time);
}

TEST_F(FailureShrinkerTest, KeepsTheWholeSessionOfAFailureThatDoesNotComeAgain) {
  int runs = 0;
  const FailureShrinker::Result result = FollowUp([&](const Walk&, Pace) { return ++runs == 1; });
  EXPECT_EQ(result.session, session_);
  EXPECT_FALSE(result.outcome);
}

TEST_F(FailureShrinkerTest, ConfirmsTheFailureThoughTheTimeHasRunOut) {
  const FailureShrinker::Result result =
      FollowUp([&](const Walk& session, Pace) { return Has(session, fatal_); }, 0s);
  EXPECT_EQ(result.session, session_);
  EXPECT_TRUE(result.outcome);
  EXPECT_TRUE(result.out_of_time);
}

}  // namespace
}  // namespace pipecheck::blackbox
