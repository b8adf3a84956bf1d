// A rule passes only on evidence, and a case that can't be finished says so.

#include <algorithm>
#include <array>
#include <functional>
#include <memory>

#include <gmock/gmock.h>

#include "conformance/cases/case.h"
#include "conformance/mutants/simulation.h"
#include "conformance/player/player.h"

namespace pipecheck::conformance::mutants {
namespace {

using reports::Cause;
using reports::Finding;
using reports::Outcome;
using reports::Symptom;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;
using testing::Not;

template <typename Peer>
Outcome Play(std::string_view id, void (*quirk)(Peer&), Duration wait_for_processor = {},
             bool adapter = false) {
  const TestPeer test_peer{"", {}, quirk};
  Simulation simulation(test_peer, adapter);
  simulation.wait_for_processor = wait_for_processor;
  const Case& test_case = *std::ranges::find(CasesFor(test_peer.side()), id, &Case::id);
  return RunCase(test_case, simulation, simulation).outcome;
}

auto Breaks(const char* rule, Symptom symptom) {
  return AllOf(Field(&Finding::rule, rule), Field(&Finding::symptom, symptom));
}

void ExitAfter(TestTarget& t, Duration time) {
  t.on_step = [&t, time] {
    if (t.Age() > time) throw Exit{};
  };
}

TEST(SlowSamplesInABurst, CountOnlyIfTheProgramHadAProcessor) {
  const auto quirk = [](TestTarget& t) {
    t.waits_for_room = true;
    t.on_step = [&t] { t.write_size = t.events_owed > 0 ? 60 : SIZE_MAX; };
  };
  EXPECT_THAT(Play<TestTarget>("health-work", quirk, 0ms, /*adapter=*/true).findings,
              ElementsAre(Breaks("capture.rate", Symptom::kTiming)));
  EXPECT_THAT(Play<TestTarget>("health-work", quirk, 1ms, /*adapter=*/true).findings, IsEmpty());
}

TEST(ABusyMachine, DoesNotMakeWorkLookLikeSpinning) {
  static int work = 0;  // In milliseconds of a processor.
  const auto quirk = [](TestTarget& t) {
    const auto left = std::make_shared<int>(0);
    t.After<DeactivateTimeline>([left](auto&) { *left = work; });
    t.on_step = [&t, left] {
      if ((*left)-- > 0) t.world().Spin();
    };
  };
  for (const Duration wait : {0ms, 5ms}) {
    work = 300;
    EXPECT_THAT(Play<TestTarget>("health-abandoned", quirk, wait).findings, IsEmpty());
    work = 100'000;
    EXPECT_THAT(Play<TestTarget>("health-abandoned", quirk, wait).findings,
                ElementsAre(Breaks("session.rests", Symptom::kTiming)));
  }
}

TEST(AnExit, ThatAProvocationCausesIsAFailure) {
  const Outcome outcome = Play<TestTarget>(
      "split-header", [](TestTarget& t) { t.on_partial = [](ByteView) { throw Exit{}; }; });
  EXPECT_THAT(outcome.findings, ElementsAre(Breaks("framing.split-header", Symptom::kExit)));
  EXPECT_FALSE(outcome.unfinished);
}

void ExpectToEndEarly(const Outcome& outcome) {
  EXPECT_THAT(outcome.findings, IsEmpty());
  EXPECT_EQ(outcome.unfinished.cause, Cause::kEndedEarly);
  EXPECT_THAT(outcome.exercised, Not(Contains("session.stays-up")));
}

TEST(AnExit, AtTheEndOfItsWorkLeavesTheCaseUnfinished) {
  for (const char* id : {"split-header", "stall", "session"})
    ExpectToEndEarly(Play<TestTarget>(id, [](TestTarget& t) { ExitAfter(t, 500ms); }));
}

TEST(AnExit, AtTheEndOfWorkThatASelectionStartsIsNoFailure) {
  ExpectToEndEarly(Play<TestTarget>("stall", [](TestTarget& t) {
    t.After<PeriodicSelection>([&t](auto&) { t.Later(1s, [] { throw Exit{}; }); });
  }));
}

TEST(AnExit, AfterATimeThatIsAMatterOfChanceIsNoFailure) {
  static std::size_t starts = 0;
  starts = 0;
  ExpectToEndEarly(Play<TestTarget>("split-header", [](TestTarget& t) {
    constexpr std::array<Duration, 4> kLives{100ms, 60s, 100ms, 60s};
    ExitAfter(t, kLives.at(starts++ % kLives.size()));
  }));
}

// In its first start alone, it loses one packet of its timeline once the socket is full.
TEST(Bytes, ProveAFaultThatDoesNotComeAgain) {
  static bool lost = false;
  lost = false;
  const Outcome outcome = Play<TestTarget>("stall", [](TestTarget& t) {
    t.inference_interval = 1ms;
    t.Edit<TimelineMessages>([&t](TimelineMessages& packet) {
      if (t.Now() - t.session().last_flushed < 100ms || std::exchange(lost, true)) return;
      std::erase_if(packet.messages,
                    [](const auto& message) { return std::holds_alternative<Entity>(message); });
    });
  });
  EXPECT_THAT(outcome.findings, Contains(Breaks("timeline.references-resolve", Symptom::kBytes)));
}

TEST(AMeasurementOfTime, CountsOnlyIfItComesAgain) {
  static int late_starts = 0;
  const auto answer_late = [](TestTarget& t) {
    if (late_starts-- > 0) t.After<Acknowledgement>([&t](auto&) { t.deaf_until = t.Now() + 2s; });
  };
  late_starts = 1;
  EXPECT_THAT(Play<TestTarget>("directory-request", answer_late).findings, IsEmpty());
  late_starts = 2;
  EXPECT_THAT(Play<TestTarget>("directory-request", answer_late).findings,
              ElementsAre(Breaks("selection.answers-promptly", Symptom::kTiming)));
}

TEST(EventsThatStopForGood, NeitherPassNorFail) {
  const Outcome outcome = Play<TestTarget>("session-quiet", [](TestTarget& t) {
    t.After<Acknowledgement>([&t](auto&) { t.Later(2s, [&t] { t.inference_interval = 1h; }); });
  });
  EXPECT_THAT(outcome.findings, IsEmpty());
  EXPECT_THAT(outcome.exercised, Not(Contains("timeline.events-flow")));
  EXPECT_EQ(outcome.skipped.at("timeline.events-flow").cause, Cause::kEventsStopped);
}

TEST(Jobs, AreSeenWorkingOnlyInCaptures) {
  EXPECT_EQ(Play<TestTarget>("select-job", [](TestTarget&) {}).skipped.at("values.per-job").cause,
            Cause::kNoJobCaptured);
  const Outcome outcome = Play<TestTarget>("select-job", [](TestTarget& t) {
    t.on_step = [&t] {
      if (t.job.object_id != kJobToRun) return;
      for (const JobPhase phase : {JobPhase::kBefore, JobPhase::kAfter})
        t.Send(JobCapture{phase, t.Timestamp(), kJobToRun, t.Sample(t.job.uids)});
    };
  });
  EXPECT_THAT(outcome.exercised, Contains("values.per-job"));
}

template <typename Peer>
void LookUpRarely(Peer& peer) {
  peer.on_read = [&peer](ByteView&) { peer.deaf_until = peer.Now() + 20ms; };
}

// Each time that `is_due` says so, pipecheck stands still for `length`, and the host goes on.
Outcome FloodWithStops(const TestPeer& host, Duration length,
                       const std::function<bool(Duration age)>& is_due) {
  Simulation simulation(host, /*adapter=*/false);
  const TimePoint began = simulation.Now();
  simulation.overrun = [&] { return is_due(simulation.Now() - began) ? length : 0s; };
  const Case& flood = *std::ranges::find(CasesFor(Side::kHost), "host-flood", &Case::id);
  return RunCase(flood, simulation, simulation).outcome;
}

TEST(AFlood, IsPlayedAgainIfPipecheckWasHeldUp) {
  const TestPeer& host =
      *std::ranges::find(AllTestPeers(), "DrainsOneTargetAtATime", &TestPeer::name);
  bool stopped = false;
  const Outcome outcome = FloodWithStops(
      host, 10s, [&](Duration age) { return age > 3s && !std::exchange(stopped, true); });
  EXPECT_TRUE(stopped);
  EXPECT_THAT(outcome.findings, ElementsAre(Breaks("host.survives-flood", Symptom::kSilence)));
}

TEST(AFlood, ThatAlwaysHasAPauseNeitherPassesNorFails) {
  const Outcome outcome =
      FloodWithStops({"", {}, +[](TestHost&) {}}, 300ms, [](Duration /*age*/) { return true; });
  EXPECT_THAT(outcome.findings, IsEmpty());
  EXPECT_THAT(outcome.exercised, Not(Contains("host.survives-flood")));
  EXPECT_EQ(outcome.unfinished, Cause::kHeldUp);
}

TEST(Depth, IsWholeOnABusyMachine) {
  EXPECT_EQ(Play<TestTarget>(
                "many-commands", [](TestTarget&) {}, 20ms)
                .depth,
            std::nullopt);
  const Outcome host = Play<TestHost>(
      "host-targets-in-turn", [](TestHost&) {}, 20ms);
  EXPECT_EQ(host.depth, std::nullopt);
  EXPECT_THAT(host.exercised, Contains("host.frees-sessions"));
}

TEST(Depth, IsStatedForAProgramThatIsSlowByItself) {
  for (const Outcome& outcome : {Play<TestTarget>("many-commands", LookUpRarely),
                                 Play<TestHost>("host-targets-in-turn", LookUpRarely)}) {
    EXPECT_THAT(outcome.findings, IsEmpty());
    const reports::Depth depth = outcome.depth.value_or(reports::Depth{});
    EXPECT_GE(depth.played, reports::kLeastDepth);
    EXPECT_LT(depth.played, depth.steps);
  }
}

TEST(Playback, NotesAFindingThatHasTakenThePlaceOfAnother) {
  Playback playback;
  const auto note = [&](const reports::Finding& finding) { playback.faults[finding.rule] = {}; };
  playback.ForNewFindings({{.rule = "host.known-commands"}}, note);
  playback.ForNewFindings({{.rule = "host.well-formed-commands"}}, note);
  EXPECT_TRUE(playback.faults.contains("host.well-formed-commands"));
}

}  // namespace
}  // namespace pipecheck::conformance::mutants
