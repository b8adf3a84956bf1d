// A target is acknowledged at once, late, twice or never, and is asked for its directories.

#include "conformance/cases/case_lists.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

void AcknowledgeAtOnce(WalkBuilder& walk) {
  walk.Acknowledge();
  walk.Pause(200ms);
}

void CommandEarly(WalkBuilder& walk) {
  for (const Packet& command :
       std::vector<Packet>{DirectoryRequest{}, PeriodicSelection{kUsualPeriod, {0, 1}},
                           JobSelection{1, {0, 1}}, ActivateTimeline{}}) {
    walk.SendIfObeyed(command);
    walk.Pause(100ms);
  }
  walk.Acknowledge();
  walk.Pause(200ms);
}

void AcknowledgeAgain(WalkBuilder& walk) {
  walk.Acknowledge();
  if (walk.CanCapture()) walk.Send(walk.Selection(walk.Uids(1)));
  RepeatInVain(walk, Acknowledgement{});
}

void RequestDirectories(WalkBuilder& walk) {
  walk.Acknowledge();
  walk.Require(walk.Obeys(PacketType::kDirectoryRequest), {Cause::kUnlistedCommand, "0/3"});
  walk.Send(DirectoryRequest{});
  walk.Pause(100ms);
  walk.Send(DirectoryRequest{});
  walk.RequireTimeline();
}

}  // namespace

// The uneven pauses tell an answer from something that the target sends now and then by itself.
void RepeatInVain(WalkBuilder& walk, const Packet& command) {
  const Patience& patience = walk.facts().patience;
  walk.Pause(patience(Window{450ms}));
  for (const Duration pause : {150ms, 210ms, 130ms, 180ms}) {
    walk.Send(command);
    walk.Pause(patience(Window{pause}));
  }
}

std::vector<Case> HandshakeWalks() {
  return {
      PlainWalk("handshake", "Acknowledge the metadata at once, and read the counter directory.",
                {&kMetadataFirst,    &kDirectoryAfterAck, &kMetadataMagic, &kMajorVersion,
                 &kMetadataLayout,   &kEmptyStringOffset, &kTableUsable,   &kDirectoryLayout,
                 &kDirectoryStrings, &kDirectoryForm,     &kUniqueUids,    &kCoreSpan,
                 &kOwnersDeclared,   &kUniqueNames,       &kCounterClass,  &kMultiplier,
                 &kMultiplierDigits, &kSetCount,          &kDistinctNames, &kCharacterSet,
                 &kPadding},
                AcknowledgeAtOnce),
      ScenarioWalk("late-acknowledgement"),
      ScenarioWalk("no-acknowledgement"),
      PlainWalk("early-commands", "Send commands before the acknowledgement.",
                {&kSilentUntilAck, &kNoAckSurvived}, CommandEarly, 700ms),
      PlainWalk("second-acknowledgement", "Acknowledge again while counters are captured.",
                {&kSecondAck}, AcknowledgeAgain, 1200ms),
      PlainWalk("directory-request", "Ask for the directories.",
                {&kDirectoryOnRequest, &kTimelineDirectoryOnRequest, &kCountersStable},
                RequestDirectories),
  };
}

}  // namespace pipecheck::conformance
