// A target's process is watched: whether it grows, spins, or fails to end.
#include "conformance/cases/case_lists.h"
#include "conformance/generator/command_generator.h"
#include "conformance/walk/requests.h"

namespace pipecheck::conformance {

namespace {

using namespace rules;
using Since = LookStep::Since;

constexpr std::size_t kInsideTheBody = 13;

// The replies alone are enough.
void FillTheSocket(WalkBuilder& walk) {
  walk.Do(StallStep{});
  for (int i = 0; i < 40; ++i) walk.SendPings();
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
    Stream(walk, 1ms);
    walk.Pause(std::max<Duration>(500ms, walk.facts().soak / (tolerance::kRounds + 1)));
    if (records) walk.Request(requests::Events("Burst", 4, 1000));
  });
  walk.set_budget(8s + walk.facts().soak);
}

void GrowWithStalls(WalkBuilder& walk) {
  walk.Acknowledge();
  Stream(walk, 1ms);
  PlayRounds(walk, [&] {
    FillTheSocket(walk);
    walk.Pause(200ms, Wait::kNothing);
    walk.Do(ResumeStep{});
    walk.Pause(0s);
  });
}

// With nothing selected, only the program's own work needs a thread to run.
void WorkWithAFullQueue(WalkBuilder& walk) {
  constexpr const char* kAdded = "Added to a full queue";
  walk.LeaveTallyOut();
  walk.Acknowledge();
  walk.RequireTimeline();
  walk.StartTimeline();
  if (walk.Supports("timeline")) {
    AddBurstEntity(walk);
    // What goes wrong while the host reads is not the stall's doing.
    walk.Request(requests::Events("Burst", 4, 2000));
    walk.SendIfObeyed(PeriodicSelection{.empty = true});
    walk.SendIfObeyed(JobSelection{1, walk.Uids(1)});
    walk.Do(StallStep{});
    walk.Do(FloodStep{});
    for (const Packet& command : std::vector<Packet>{
             JobSelection{2, walk.Uids(1)}, PeriodicSelection{.empty = true}, DirectoryRequest{}})
      walk.SendIfObeyed(command, Wait::kRead);
    walk.Request(requests::AddEntity(kAdded, "pipecheck_added"), Wait::kReplies);
  } else {
    FillTheSocket(walk);
  }
  walk.Pause(tolerance::kFrozen.usual, Wait::kNothing);
  walk.Do(ResumeStep{});
  if (walk.Supports("timeline")) walk.Request(requests::Events(kAdded, 1, 1), Wait::kReplies);
  walk.Pause(0s);
}

// A target frees a session on another path for each way in which it can end.
void GrowWithSessions(WalkBuilder& walk) {
  walk.Acknowledge();
  const auto next_session = [&] {
    walk.Do(HangUpStep{});
    walk.Do(ConnectStep{tolerance::kSlowReconnection.usual});
  };
  PlayRounds(walk, [&] {
    for (Count times = 0; times < tolerance::kHandlesPerRound; ++times) {
      next_session();
      next_session();  // That one was never acknowledged.
      walk.Send(Acknowledgement{}, Wait::kReplies);
      // With bytes unread, the target gets an error instead of the end of the stream.
      walk.Do(StallStep{});
      walk.Send(walk.Ping(), Wait::kRead);
      walk.Pause(kUsualPeriod, Wait::kNothing);
      next_session();
      walk.Send(Acknowledgement{}, Wait::kReplies);
      Stream(walk, kUsualPeriod);
    }
  });
  walk.set_budget(12s);
}

// It may end a session itself, when it gets a command that it can't take.
void GrowWithRefusals(WalkBuilder& walk) {
  walk.LeaveTallyOut();
  walk.Acknowledge();
  Bytes too_short(kHeaderSize + 3);
  StoreHeader(too_short.data(), PacketType::kPeriodicSelection, 3, walk.facts().order);
  Bytes too_long(kHeaderSize);
  StoreHeader(too_long.data(), PacketType::kPeriodicSelection, 64 << 20, walk.facts().order);
  // Only a target that connects again gets them.
  const auto next_session = [&] {
    walk.Do(HangUpStep{});
    walk.Do(ConnectStep{tolerance::kSlowReconnection.usual});
    walk.Send(Acknowledgement{}, Wait::kReplies);
  };
  next_session();
  PlayRounds(walk, [&] {
    for (Count times = 0; times < tolerance::kHandlesPerRound; ++times) {
      for (const Bytes& command : {too_short, too_long}) {
        walk.Add({SendStep{command}, Wait::kRead});
        next_session();
      }
    }
  });
  walk.set_budget(12s);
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
    Stream(walk, kUsualPeriod);
    Watch(walk, Since::kCapture, length);
    walk.SendIfObeyed(PeriodicSelection{.empty = true});
    walk.SendIfObeyed(DeactivateTimeline{});
    Watch(walk, Since::kIdle, length);
  }
}

void RestWhenAbandoned(WalkBuilder& walk) {
  walk.Acknowledge();
  Stream(walk, kUsualPeriod);
  for (const Duration length : {400ms, 650ms}) Watch(walk, Since::kCapture, length);
  FillTheSocket(walk);
  for (const Duration length : {300ms, 400ms}) Watch(walk, Since::kStall, length);
  // What it began to do in the stall may go on.
  walk.Do(ResumeStep{});
  walk.SendIfObeyed(PeriodicSelection{.empty = true});
  walk.SendIfObeyed(DeactivateTimeline{});
  for (const Duration length : {300ms, 400ms}) Watch(walk, Since::kIdle, length);
  FillTheSocket(walk);
  walk.Do(HangUpStep{});
  for (const Duration length : {300ms, 400ms}) Watch(walk, Since::kHangUp, length);
}

void LiveWithoutAHost(WalkBuilder& walk) {
  walk.Acknowledge();
  Stream(walk, kUsualPeriod);
  for (const Duration length : {400ms, 650ms}) Watch(walk, Since::kCapture, length);
  // The host leaves inside a command's body. With nothing unread, the target sees no error.
  walk.SendIfObeyed(PeriodicSelection{.empty = true});
  walk.SendIfObeyed(DeactivateTimeline{});
  BeginSelection(walk, kInsideTheBody);
  walk.Do(HangUpStep{.for_good = true});
  for (const Duration length : {300ms, 400ms}) Watch(walk, Since::kHangUp, length);
  PlayRounds(walk, [&] {
    walk.Pause(std::max<Duration>(700ms, walk.facts().soak / (tolerance::kRounds + 1)),
               Wait::kNothing);
  });
  walk.set_budget(6s + walk.facts().soak);
}

// Each of its threads waits for something that won't come soon.
void EndWhileWaiting(WalkBuilder& walk) {
  walk.Acknowledge();
  if (walk.CanCapture()) walk.Send(PeriodicSelection{1h, walk.Uids(1)}, Wait::kReplies);
  BeginSelection(walk, kInsideTheBody);
  walk.Do(EndStep{});
}

void EndUnacknowledged(WalkBuilder& walk) {
  walk.Pause(200ms, Wait::kNothing);
  walk.Do(EndStep{});
}

// It may be waiting to connect again.
void EndWithoutAHost(WalkBuilder& walk) {
  walk.Acknowledge();
  Stream(walk, kUsualPeriod);
  walk.Do(HangUpStep{.for_good = true});
  walk.Pause(300ms, Wait::kNothing);
  walk.Do(EndStep{});
}

void End(WalkBuilder& walk, bool stalled) {
  walk.Acknowledge();
  Stream(walk, 1ms);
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
      HarmfulWalk("health-full-queue",
                  "Stop reading until its queue is full, and watch it work on.",
                  {&kWorkGoesOn, &kSteadyMemory, &kValuesLabel, &kReferencesResolve},
                  WorkWithAFullQueue, 8s),
      HarmfulWalk("health-sessions",
                  "End sessions in each way again and again, and watch for growth.", growth,
                  GrowWithSessions, 7s),
      HarmfulWalk("health-refusals",
                  "End sessions with a bad command again and again, and watch for growth.", growth,
                  GrowWithRefusals, 3s),
      PlainWalk("health-idle", "Capture and stop in turn, and watch for a thread that spins.",
                {&kRests}, RestWhenIdle, 2500ms),
      HarmfulWalk("health-abandoned", "Stop reading, hang up, and watch for a thread that spins.",
                  {&kRests}, RestWhenAbandoned, 8s),
      HarmfulWalk("health-no-host", "Stop listening, and watch the target try to connect.",
                  {&kRests, &kFreesResources, &kSteadyMemory}, LiveWithoutAHost, 6s),
      HarmfulWalk("end", "Tell the program to end during a capture.", {&kEndsCleanly},
                  [](WalkBuilder& walk) { End(walk, false); }),
      HarmfulWalk("end-waiting",
                  "Tell the program to end during a long period, with half a command sent.",
                  {&kEndsCleanly}, EndWhileWaiting),
      HarmfulWalk("end-unacknowledged", "Tell the program to end before the acknowledgement.",
                  {&kEndsCleanly}, EndUnacknowledged),
      HarmfulWalk("end-no-host", "Tell the program to end after the host has left.",
                  {&kEndsCleanly}, EndWithoutAHost),
      HarmfulWalk(
          "end-stalled", "Tell the program to end while the host is not reading.", {&kEndsCleanly},
          [](WalkBuilder& walk) { End(walk, true); }, 2s),
  };
  // Only with an adapter does a program that does not end break a rule.
  for (Case& each : cases) each.needs_adapter = each.id.starts_with("end-");
  return cases;
}

}  // namespace pipecheck::conformance
