// A target's timeline is read, switched off, and switched on.

#include "conformance/cases/case_lists.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

void ReadTimeline(WalkBuilder& walk) {
  walk.Acknowledge();
  walk.RequireTimeline();
  walk.StartTimeline({4s});
}

void ActivateAgain(WalkBuilder& walk) {
  walk.Acknowledge();
  walk.RequireTimeline();
  walk.Require(walk.Obeys(PacketType::kActivateTimeline), {Cause::kUnlistedCommand, "0/6"});
  walk.Send(ActivateTimeline{});
  RepeatInVain(walk, ActivateTimeline{});
}

void SwitchOff(WalkBuilder& walk) {
  ReadTimeline(walk);
  walk.Require(walk.Obeys(PacketType::kDeactivateTimeline), {Cause::kUnlistedCommand, "0/7"});
  walk.Send(DeactivateTimeline{});
  walk.Pause(400ms);
}

void SwitchOffAndOn(WalkBuilder& walk) {
  SwitchOff(walk);
  walk.Require(walk.Obeys(PacketType::kActivateTimeline), {Cause::kUnlistedCommand, "0/6"});
  walk.Send(ActivateTimeline{});
  walk.Pause(100ms);
  walk.Send(DeactivateTimeline{});
  walk.Send(ActivateTimeline{});
}

// With no time for either to take effect before the next.
void Toggle(WalkBuilder& walk) {
  walk.Acknowledge();
  walk.RequireTimeline();
  walk.Require(
      walk.Obeys(PacketType::kActivateTimeline) && walk.Obeys(PacketType::kDeactivateTimeline),
      {Cause::kUnlistedCommand, "0/6 or 0/7"});
  walk.StartTimeline();
  for (int round = 0; round < 40; ++round) {
    walk.Send(DeactivateTimeline{}, Wait::kRead);
    walk.Send(ActivateTimeline{}, Wait::kReplies).set_joined(round % 4 == 3);
    if (round % 4 == 3) walk.Pause(0s);
  }
  walk.set_budget(5s);
}

}  // namespace

std::vector<Case> TimelineWalks() {
  return {
      PlainWalk("timeline", "Read the timeline, after switching it on if need be.",
                {&kTimelineDirectoryLayout,
                 &kTimelineDirectoryWhole,
                 &kTimelineForm,
                 &kTimelineDirectoryFirst,
                 &kMessagesAsDeclared,
                 &kRelationshipType,
                 &kReferencesResolve,
                 &kReferenceKinds,
                 &kGuidOneMeaning,
                 &kLinkEnds,
                 &kLinkDirection,
                 &kContainment,
                 &kEntityType,
                 &kProperties,
                 &kEventOwner,
                 &kLives,
                 &kRunsNest,
                 &kEventClock,
                 &kLabelsDeclared,
                 &kNoStreamId,
                 &kNoSequenceNumber,
                 &kActivation,
                 &kCharacterSet,
                 &kPadding},
                ReadTimeline),
      PlainWalk("timeline-on-twice", "Send 0/6 while the timeline is on.", {&kSecondActivation},
                ActivateAgain, 1200ms),
      PlainWalk("timeline-off", "Switch the timeline off.", {&kDeactivation}, SwitchOff, 800ms),
      PlainWalk(
          "timeline-off-and-on", "Switch the timeline off, and on again.",
          {&kActivation, &kActivationResends, &kLabelsDeclared, &kReferencesResolve, &kEventsFlow},
          SwitchOffAndOn, 1200ms),
      PlainWalk("timeline-toggled", "Switch the timeline off and at once on again, 40 times.",
                {&kActivation, &kLabelsDeclared, &kEventsFlow}, Toggle, 1s),
  };
}

}  // namespace pipecheck::conformance
