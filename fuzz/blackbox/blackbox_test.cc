#include <algorithm>
#include <chrono>
#include <sstream>

#include <gtest/gtest.h>

#include "conformance/replay/conduct.h"
#include "conformance/rules/rules.h"
#include "fuzz/blackbox/generator.h"
#include "fuzz/blackbox/pursuit.h"
#include "fuzz/blackbox/shrinker.h"
#include "pipecheck/mocks/fake_clock.h"
#include "pipecheck/wire/encoder.h"
#include "reference/trace/reader.h"
#include "reference/trace/writer.h"

namespace pipecheck::blackbox {
namespace {

using namespace std::chrono_literals;
using namespace conformance::rules;

constexpr std::uint64_t kSessions = 400;

RuleSet ProvokedBy(const Generator& generator) {
  RuleSet all;
  for (std::uint64_t number = 1; number <= kSessions; ++number) {
    const Session session = generator.Make(number);
    const auto conduct =
        conformance::ConductOf(session.Script(), 0, session.program, session.order);
    all.insert(conduct.provoked().begin(), conduct.provoked().end());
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
  RuleSet expected{&kSplitBody, &kHugeLengthSurvived, &kUnknownSurvived, &kUnknownSkipped,
                   &kSecondAck, &kTinyPeriodSurvived, &kAnswersPromptly};
  EXPECT_EQ(ProvokedBy({.uids = {1, 2}, .set_aside = aside}), expected);
  expected.insert(aside.begin(), aside.end());
  EXPECT_EQ(ProvokedBy({.uids = {1, 2}}), expected);
}

TEST(Generator, ProvokesAHostInEveryWay) {
  EXPECT_EQ(ProvokedBy({Side::kHost}),
            (RuleSet{&kHostAcknowledges, &kHostBigEndian, &kHostRepeatedMetadata, &kHostDirectories,
                     &kHostCaptures, &kHostTimeline, &kHostSplitPackets, &kHostSurvivesMalformed,
                     &kHostSurvivesCutOff, &kHostSurvivesHangUp, &kHostSurvivesGreedy}));
}

TEST(Session, ItsScriptComesBackFromAFile) {
  for (std::uint64_t number = 0; number < kSessions; ++number) {
    const trace::Conversation script =
        Generator{.program = number % 2 == 0 ? Side::kTarget : Side::kHost, .uids = {1, 2}}
            .Make(number)
            .Script();
    std::stringstream file;
    trace::JsonLinesWriter writer(file);
    for (const trace::Chunk& chunk : script) writer.Write(chunk);
    writer.Finish();
    EXPECT_TRUE(trace::ReadConversation(file) == script) << "session " << number;
  }
}

TEST(Session, LetsTheTimelineDrainBeforeItIsSwitchedOnAgain) {
  const Session session{.moves = {{Encoder().Encode(DeactivateTimeline{})},
                                  {.bytes = Encoder().Encode(ActivateTimeline{}), .joined = true}}};
  const trace::Conversation script = session.Script();
  EXPECT_GE(script.at(1).time - script.at(0).time, 100ms);
}

TEST(Session, TheLongPeriodOfAStopAsksForPromptAnswersToo) {
  const Session session{.moves = {{Encoder().Encode(PeriodicSelection{2000s, {}})}}};
  EXPECT_TRUE(session.Provokes({&kAnswersPromptly}));
}

TEST(Shrink, KeepsOnlyWhatTheFailureNeeds) {
  const Move greeting{.bytes = Encoder().Encode(Acknowledgement{}), .handshake = true};
  const Move request{Encoder().Encode(DirectoryRequest{}), {2, 4}, 25ms, true};
  const Move stop{Encoder().Encode(DeactivateTimeline{}), {1}, 5ms, true};
  const Move selection{Encoder().Encode(PeriodicSelection{1ms, std::vector<Uid>(500)}),
                       {3, 9, 700}};
  // It takes a stop, and later a selection that is cut after its ninth byte.
  const auto fails = [&](const Session& session) {
    const auto at = std::ranges::find(session.moves, stop.bytes, &Move::bytes);
    return std::any_of(at, session.moves.end(),
                       [](const Move& move) { return std::ranges::count(move.cuts, 9) > 0; });
  };
  const Session shrunk = Shrink(
      {.moves = {request, greeting, request, stop, request, request, selection, request, {}}},
      [&](const std::vector<Session>& candidates) -> std::optional<std::size_t> {
        const auto found = std::ranges::find_if(candidates, fails);
        if (found == candidates.end()) return std::nullopt;
        return found - candidates.begin();
      });
  const Move short_selection{Encoder().Encode(PeriodicSelection{1ms, {0, 0}}), {9}};
  EXPECT_EQ(shrunk.moves, (std::vector{greeting, Move{stop.bytes}, short_selection}));
  EXPECT_EQ(shrunk.Steps(), 3);
}

class PursuitTest : public testing::Test {
 protected:
  // Each round of sessions takes a second.
  Pursuit::Result Pursue(const std::function<bool(const Session&, Pace)>& fails,
                         Duration allowed = 1h) {
    const reports::Finding silence{.rule = "session.stays-up", .expected = "an answer"};
    const auto play = [&](std::span<const Session> sessions, Pace pace) {
      clock_.SleepFor(1s);
      std::vector<reports::Outcome> outcomes(sessions.size());
      for (std::size_t i = 0; i < sessions.size(); ++i) {
        if (fails(sessions[i], pace)) outcomes[i].findings = {silence};
      }
      return outcomes;
    };
    return Pursuit{play, 2, clock_, clock_.Now() + allowed}.Run(session_, silence);
  }

  static bool Has(const Session& session, const Move& move) {
    return std::ranges::count(session.moves, move) > 0;
  }

  mocks::FakeClock clock_;
  Move slow_{Encoder().Encode(DirectoryRequest{})};
  Move fatal_{Encoder().Encode(DeactivateTimeline{})};
  Session session_{.moves = {slow_, slow_, fatal_}};
};

TEST_F(PursuitTest, DoesNotTakeASlowAnswerForTheFailure) {
  const Pursuit::Result result = Pursue([&](const Session& session, Pace pace) {
    return Has(session, fatal_) || (pace == Pace::kHurried && Has(session, slow_));
  });
  EXPECT_EQ(result.session.moves, std::vector{fatal_});
  EXPECT_TRUE(result.outcome);
  EXPECT_FALSE(result.out_of_time);
}

TEST_F(PursuitTest, KeepsTheWholeSessionOfAFailureThatDoesNotComeAgain) {
  int runs = 0;
  const Pursuit::Result result = Pursue([&](const Session&, Pace) { return ++runs == 1; });
  EXPECT_EQ(result.session, session_);
  EXPECT_FALSE(result.outcome);
}

TEST_F(PursuitTest, ConfirmsTheFailureThoughTheTimeHasRunOut) {
  const Pursuit::Result result =
      Pursue([&](const Session& session, Pace) { return Has(session, fatal_); }, 0s);
  EXPECT_EQ(result.session, session_);
  EXPECT_TRUE(result.outcome);
  EXPECT_TRUE(result.out_of_time);
}

}  // namespace
}  // namespace pipecheck::blackbox
