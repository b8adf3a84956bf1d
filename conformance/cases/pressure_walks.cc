// A target's host stalls, or hangs up.

#include "conformance/cases/case_lists.h"
#include "conformance/generator/command_generator.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

void Stall(WalkBuilder& walk) {
  walk.Acknowledge();
  Stream(walk, 1ms);
  walk.Do(StallStep{});
  walk.Pause(2500ms, Wait::kNothing);
  for (int i = 0; i < 80; ++i) {
    walk.Do(SipStep{});
    walk.Pause(15ms, Wait::kNothing);
  }
  walk.Do(ResumeStep{});
  walk.Pause(300ms);
}

// The replies alone are enough to fill the socket.
void StallAndCommand(WalkBuilder& walk) {
  walk.Acknowledge();
  Stream(walk, 1ms);
  CommandGenerator commands(walk, 200, walk.Uids());
  // A target that never echoes a job shows that now, so no control run has to repeat the stall.
  if (commands.Send(Command::kSelectJob) != nullptr) {
    walk.Send(walk.Ping(), Wait::kReplies);
    walk.Pause(tolerance::kOvertaken.usual + 100ms, Wait::kNothing);
  }
  walk.Do(StallStep{});
  for (int round = 0; round < 40; ++round) {
    walk.SendPings();
    commands.Send(Command::kNewSelection, Wait::kRead);
    if (round % 8 == 7) commands.Send(Command::kSelectJob, Wait::kRead);
    walk.Pause(25ms, Wait::kNothing);
  }
  walk.Do(ResumeStep{});
  walk.Pause(0s);
}

// Whatever is left of the last session shows in the pauses, or in the answers.
void ServeAgain(WalkBuilder& walk, Duration patience = tolerance::kReconnection.usual) {
  walk.Do(ConnectStep{patience});
  walk.Pause(100ms);
  walk.Send(Acknowledgement{});
  walk.Pause(150ms);
  Stream(walk, kUsualPeriod);
}

void BeginAndStream(WalkBuilder& walk) {
  walk.Acknowledge();
  Stream(walk, kUsualPeriod);
}

void HangUpWhileStreaming(WalkBuilder& walk) {
  BeginAndStream(walk);
  walk.SendIfObeyed(JobSelection{1, walk.Uids(1)}, Wait::kRead);
  walk.Pause(100ms, Wait::kNothing);
  walk.Do(HangUpStep{});
  ServeAgain(walk, tolerance::kSlowReconnection.usual);
  CommandGenerator commands(walk, 201, walk.Uids());
  walk.StartTimeline();
  for (int i = 0; i < 20; ++i) commands.Send(commands.Any());
  walk.SendIfObeyed(DeactivateTimeline{});
  walk.Do(HangUpStep{});
  ServeAgain(walk);
}

void HangUpUnacknowledged(WalkBuilder& walk) {
  walk.Do(HangUpStep{});
  walk.Do(ConnectStep{tolerance::kReconnection.usual});
  walk.Acknowledge();
  Stream(walk, kUsualPeriod);
  // The next session is not acknowledged because this one was.
  walk.Do(HangUpStep{});
  walk.Do(ConnectStep{tolerance::kReconnection.usual});
  walk.SendIfObeyed(DirectoryRequest{});
  walk.Pause(100ms);
  walk.Send(Acknowledgement{});
}

void AcknowledgeTheNextLate(WalkBuilder& walk) {
  BeginAndStream(walk);
  walk.Do(HangUpStep{});
  walk.Do(ConnectStep{tolerance::kReconnection.usual});
  walk.Pause(3600ms);  // Well past the 3 s that Arm NN waits.
  walk.Send(Acknowledgement{});
  Stream(walk, kUsualPeriod);
}

// A target that connects again is cut off at each of these bytes, and any other at the first.
void HangUpInside(WalkBuilder& walk, std::size_t first, std::size_t last) {
  BeginAndStream(walk);
  for (std::size_t size = last; size >= first; --size) {
    BeginSelection(walk, size);
    walk.Do(HangUpStep{});
    ServeAgain(walk);
  }
  walk.set_budget(3s);
}

// The last replies are written to a socket that is closed, however the two are scheduled.
void HangUpWithRepliesOutstanding(WalkBuilder& walk) {
  BeginAndStream(walk);
  walk.Send(walk.Ping(), Wait::kNothing);
  for (int i = 0; i < 100; ++i) {
    for (const Packet& command : std::vector<Packet>{
             DeactivateTimeline{}, PeriodicSelection{.empty = true}, DirectoryRequest{}}) {
      if (walk.Obeys(TypeOf(command))) walk.Send(command, Wait::kNothing).set_joined(true);
    }
  }
  walk.Do(HangUpStep{});
  ServeAgain(walk);
}

// The target is then inside a packet, with more waiting.
void HangUpWhileStalled(WalkBuilder& walk) {
  walk.Acknowledge();
  Stream(walk, 1ms);
  walk.Do(StallStep{});
  for (int i = 0; i < 40; ++i) walk.SendPings();
  walk.Pause(200ms, Wait::kNothing);
  walk.Do(HangUpStep{});
  ServeAgain(walk);
}

}  // namespace

void Stream(WalkBuilder& walk, std::chrono::microseconds period) {
  if (walk.facts().has_timeline) walk.Send(ActivateTimeline{}, Wait::kReplies);
  if (walk.CanCapture()) walk.Send(walk.Selection(walk.Uids(500), period));
}

void BeginSelection(WalkBuilder& walk, std::size_t size) {
  Bytes start = walk.Encode(PeriodicSelection{kUsualPeriod, {0}});
  start.resize(size);
  walk.Add({SendStep{std::move(start)}, Wait::kRead});
}

std::vector<Case> PressureWalks() {
  const std::vector<const Rule*> of_hang_ups{&kHangUpSurvived, &kStartsAfresh};
  return {
      HarmfulWalk("stall", "Stop reading for 2.5 s, read too slowly for a while, and resume.",
                  {&kStallSurvived, &kWorkGoesOn, &kCaptureClock}, Stall, 4s),
      HarmfulWalk("stall-commands", "Stop reading, send 500 commands meanwhile, and resume.",
                  {&kRepliesKept, &kStallSurvived}, StallAndCommand, 6s),
      HarmfulWalk("hang-up", "Close the connection while the target is streaming.", of_hang_ups,
                  HangUpWhileStreaming, 3s),
      HarmfulWalk("hang-up-unacknowledged", "Close the connection instead of acknowledging.",
                  of_hang_ups, HangUpUnacknowledged, 1200ms),
      HarmfulWalk("hang-up-then-late",
                  "Close the connection, and acknowledge the next after 3.6 s.",
                  {&kHangUpSurvived, &kStartsAfresh, &kLateAck}, AcknowledgeTheNextLate, 5s),
      HarmfulWalk(
          "hang-up-in-header", "Close the connection at each byte of a command's header.",
          of_hang_ups, [](WalkBuilder& walk) { HangUpInside(walk, 1, 7); }, 4s),
      HarmfulWalk(
          "hang-up-in-body", "Close the connection at each byte of a command's body.", of_hang_ups,
          [](WalkBuilder& walk) { HangUpInside(walk, 8, 13); }, 4s),
      HarmfulWalk("hang-up-reply-owed",
                  "Send commands, and close the connection before they are answered.", of_hang_ups,
                  HangUpWithRepliesOutstanding, 1500ms),
      HarmfulWalk("hang-up-stalled",
                  "Stop reading until the target's writes block, and close the connection.",
                  of_hang_ups, HangUpWhileStalled, 2s),
  };
}

}  // namespace pipecheck::conformance
