// A target's process is watched: whether it grows, spins, or fails to end.
#include "conformance/cases/case_lists.h"
#include "conformance/generator/command_generator.h"
#include "conformance/walk/requests.h"

namespace pipecheck::conformance {

namespace {

using namespace rules;
using Since = LookStep::Since;

void CaptureAll(WalkBuilder& walk, std::chrono::microseconds period = 1ms) {
  if (walk.facts().has_timeline) walk.Send(ActivateTimeline{}, Wait::kReplies);
  if (walk.CanCapture()) walk.Send(walk.Selection(walk.Uids(500), period));
}

// The replies alone are enough.
void FillTheSocket(WalkBuilder& walk) {
  walk.Do(StallStep{});
  for (int i = 0; i < 30; ++i) walk.SendPings();
}

// The first round fills the pools and caches, and is not compared.
void PlayRounds(WalkBuilder& walk, const std::function<void()>& round) {
  for (Count number = 0; number <= tolerance::kRounds; ++number) {
    round();
    walk.Do(LookStep{number == 0 ? Since::kAnything : Since::kRound});
  }
}

void GrowWithWork(WalkBuilder& walk) {
  walk.Acknowledge();
  walk.StartTimeline();
  const bool records = walk.Supports("timeline") && walk.facts().has_timeline;
  if (records) walk.Request(requests::AddEntity("Burst", "pipecheck_burst"));
  CommandGenerator commands(walk, 500, walk.Uids());
  PlayRounds(walk, [&] {
    for (int i = 0; i < 120; ++i) commands.Send(commands.Any(), Wait::kReplies);
    // The timeline is switched once more with time to take effect, so that it can be judged again.
    walk.SendIfObeyed(DeactivateTimeline{});
    CaptureAll(walk);
    walk.Pause(std::max<Duration>(500ms, walk.facts().soak / (tolerance::kRounds + 1)));
    if (records) walk.Request(requests::Events("Burst", 4, 1000));
  });
  walk.set_budget(8s + walk.facts().soak);
}

void GrowWithStalls(WalkBuilder& walk) {
  walk.Acknowledge();
  CaptureAll(walk);
  PlayRounds(walk, [&] {
    FillTheSocket(walk);
    walk.Pause(200ms, Wait::kNothing);
    walk.Do(ResumeStep{});
    walk.Pause(0s);
  });
}

void GrowWithSessions(WalkBuilder& walk) {
  walk.Acknowledge();
  PlayRounds(walk, [&] {
    for (Count session = 0; session < tolerance::kHandlesPerRound; ++session) {
      walk.Do(HangUpStep{});
      walk.Do(ConnectStep{tolerance::kSlowReconnection.usual});
      walk.Send(Acknowledgement{});
      CaptureAll(walk, kUsualPeriod);
    }
  });
}

void Watch(WalkBuilder& walk, Since since, Duration length) {
  walk.Do(LookStep{});
  walk.Pause(length, Wait::kNothing);
  walk.Do(LookStep{since});
}

// The uneven pauses keep the program's own rhythm from looking like an answer.
void RestWhenIdle(WalkBuilder& walk) {
  walk.Acknowledge();
  for (const Duration length : {400ms, 650ms}) {
    CaptureAll(walk, kUsualPeriod);
    Watch(walk, Since::kCapture, length);
    walk.SendIfObeyed(PeriodicSelection{.empty = true});
    walk.SendIfObeyed(DeactivateTimeline{});
    Watch(walk, Since::kIdle, length);
  }
}

void RestWhenAbandoned(WalkBuilder& walk) {
  walk.Acknowledge();
  CaptureAll(walk, kUsualPeriod);
  for (const Duration length : {400ms, 650ms}) Watch(walk, Since::kCapture, length);
  FillTheSocket(walk);
  for (const Duration length : {300ms, 400ms}) Watch(walk, Since::kStall, length);
  walk.Do(HangUpStep{});
  for (const Duration length : {300ms, 400ms}) Watch(walk, Since::kHangUp, length);
}

void End(WalkBuilder& walk, bool stalled) {
  walk.Acknowledge();
  CaptureAll(walk);
  walk.SendIfObeyed(JobSelection{kJobToRun, walk.Uids(1)}, Wait::kRead);
  if (stalled) FillTheSocket(walk);
  walk.Pause(200ms);
  walk.Do(EndStep{});
}

}  // namespace

std::vector<Case> HealthWalks() {
  const std::vector<const Rule*> growth{&kFreesResources, &kSteadyMemory};
  std::vector<Case> cases{
      PlainWalk("health-work", "Command and capture in equal rounds, and watch for growth.", growth,
                GrowWithWork, 5s),
      HarmfulWalk("health-stalls", "Stop reading again and again, and watch for growth.", growth,
                  GrowWithStalls, 6s),
      HarmfulWalk("health-sessions", "Hang up again and again, and watch for growth.", growth,
                  GrowWithSessions, 5s),
      PlainWalk("health-idle", "Capture and stop in turn, and watch for a thread that spins.",
                {&kRests}, RestWhenIdle, 2500ms),
      HarmfulWalk("health-abandoned", "Stop reading, hang up, and watch for a thread that spins.",
                  {&kRests}, RestWhenAbandoned, 3s),
      HarmfulWalk("end", "Tell the program to end during a capture.", {&kEndsCleanly},
                  [](WalkBuilder& walk) { End(walk, false); }),
      HarmfulWalk(
          "end-stalled", "Tell the program to end while the host is not reading.", {&kEndsCleanly},
          [](WalkBuilder& walk) { End(walk, true); }, 2s),
  };
  // Only there does a program that does not end break a rule.
  cases.back().needs_adapter = true;
  return cases;
}

}  // namespace pipecheck::conformance
