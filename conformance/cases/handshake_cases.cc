// A target is acknowledged at once, late, twice or never, and is asked for its directories.

#include "conformance/cases/case_lists.h"
#include "conformance/cases/timeline_watch.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

void CheckSilence(FakeHost& host) {
  host->findings().Exercise(kSilentUntilAck);
  if (const auto& data = host.first_data()) {
    host->findings().Fail(kSilentUntilAck,
                          {"only metadata", "It sent " + NameOf(data->first) + ".", data->second});
  }
}

void AcknowledgedAtOnce(FakeHost& host) {
  host.AwaitMetadata();
  const TimePoint sent = host->Now();
  host.Send(Acknowledgement{});
  host.AwaitDirectory();
  host->Measure("time from acknowledgement to directory", host->Now() - sent);
  host->Linger(200ms);
}

void TimelineAfterHandshake(FakeHost& host) {
  TimelineWatch timeline(host);
  host.Handshake();
  if (!timeline.TryToSwitchOn()) return;
  timeline.AwaitEvents();
  timeline.SettleReferences();
}

void AcknowledgedLate(FakeHost& host) {
  TimelineWatch timeline(host);
  host->Unless({&kLateAck, AsHost<AcknowledgedAtOnce>, {&kDirectoryAfterAck, &kStaysUp}});
  host->Unless({&kLateAckStructure,
                AsHost<TimelineAfterHandshake>,
                {&kReferencesResolve, &kTimelineDirectoryFirst}});
  host.AwaitMetadata();
  host->Stake({&kNoAckSurvived, nullptr}, "Had not acknowledged the metadata yet.");
  host->Linger(3600ms);  // Well past the 3 s that Arm NN waits.
  CheckSilence(host);

  host->Stake({&kLateAck, nullptr}, "Acknowledged the metadata after 3.6 s.");
  host->findings().Blame({&kReferencesResolve, &kTimelineDirectoryFirst}, kLateAckStructure);
  host.Send(Acknowledgement{});
  host.AwaitDirectory(kLateAck);

  timeline.RequireOn();
  host->WaitFor([&] { return timeline.SawEvents(); }, host->Window(1s));
  host->Linger(200ms);
  timeline.SettleReferences();
  host->findings().Exercise(kLateAckStructure);
}

void NeverAcknowledged(FakeHost& host) {
  host.AwaitMetadata();
  host->Stake({&kNoAckSurvived, nullptr}, "Did not acknowledge the metadata.");
  host->Linger(4s);
  CheckSilence(host);
}

void CommandsBeforeAcknowledgement(FakeHost& host) {
  host->Unless({&kSilentUntilAck, AsHost<AcknowledgedAtOnce>, {&kDirectoryAfterAck, &kStaysUp}});
  host.AwaitMetadata();
  host->Stake({&kNoAckSurvived, &kSilentUntilAck},
              "Sent 0/3, 0/4 and 0/6 before the acknowledgement.");
  host->findings().Excuse({&kOnlySelected, &kEchoMatches, &kEchoDropsUnknown, &kStops,
                           &kRepliesInOrder, &kTimelineDirectoryFirst});
  const std::vector<Packet> commands{DirectoryRequest{}, PeriodicSelection{kUsualPeriod, {0, 1}},
                                     ActivateTimeline{}};
  for (const Packet& command : commands) {
    if (host.Lists(TypeOf(command))) host.Send(command);
    host->Linger(host->Window(150ms));
  }
  CheckSilence(host);
  if (host.first_data()) return;

  host.Send(Acknowledgement{});
  host.AwaitDirectory(kSilentUntilAck);
  host->Linger(host->Window(200ms));
  host->Check(kSilentUntilAck, !host.Holds(PacketType::kPeriodicSelection),
              {"the early selection to be ignored", "It was echoed after the acknowledgement."});
}

void AcknowledgedTwice(FakeHost& host) {
  TimelineWatch timeline(host);
  host.Handshake();
  const bool capturing = host.CanCapture();
  if (capturing) {
    host.Select({kUsualPeriod, host.Uids(1)});
    host.AwaitSamples(2);
  }
  // A target may send a directory again unasked, so only one that keeps following 0/1 counts.
  const auto sends_a_directory = [&](Duration window) {
    const CounterDirectory before = host.directory();
    const std::uint64_t timeline_before = timeline.directories();
    host.Forget(PacketType::kCounterDirectory);
    host->Linger(host->Window(window));
    return (host.Holds(PacketType::kCounterDirectory) && host.directory() == before) ||
           timeline.directories() > timeline_before;
  };
  host->Linger(100ms);
  host->Stake(kSecondAck, "Sent the acknowledgement again.");
  bool answered = true;
  for (const Duration window : {250ms, 170ms}) {
    if (!answered) break;
    const bool unasked = sends_a_directory(window);
    host.Send(Acknowledgement{});
    answered = sends_a_directory(window) && !unasked;
  }
  host->Check(kSecondAck, !answered,
              {"no answer", "It sent a directory again.", host.link().last_write()});
  if (capturing) host.AwaitSamples(host.samples(host.Uids(1).front()).count + 2, kSecondAck);
}

void DirectoryIsRequested(FakeHost& host) {
  TimelineWatch timeline(host);
  host.Handshake();
  host->Require(host.Lists(PacketType::kDirectoryRequest), "the target does not list 0/3");
  host->Linger(100ms);
  host->findings().set_context("Sent a directory request.");
  for (int round = 0; round < 2; ++round) {
    const std::uint64_t before = timeline.directories();
    host.Ping();
    if (!timeline.TargetHasOne()) continue;
    host->Demand(kTimelineDirectoryOnRequest, "the timeline directory (1/0) too",
                 [&] { return timeline.directories() > before; });
  }
  host->Require(timeline.TargetHasOne(), "the target has no timeline");
}

}  // namespace

std::vector<Case> HandshakeCases() {
  return {
      PlainCase("handshake", "Acknowledge the metadata at once, and read the counter directory.",
                {&kMetadataFirst, &kDirectoryAfterAck, &kMetadataMagic, &kMajorVersion,
                 &kMetadataLayout, &kEmptyStringOffset, &kTableUsable, &kDirectoryLayout,
                 &kDirectoryStrings, &kDirectoryForm, &kUniqueUids, &kCoreSpan, &kOwnersDeclared,
                 &kUniqueNames, &kCounterClass, &kMultiplier, &kCharacterSet, &kPadding},
                AsHost<AcknowledgedAtOnce>),
      PlainCase("late-acknowledgement", "Acknowledge after 3.6 s.", {&kLateAck, &kLateAckStructure},
                AsHost<AcknowledgedLate>, 6s),
      PlainCase("no-acknowledgement", "Never acknowledge.", {&kNoAckSurvived, &kSilentUntilAck},
                AsHost<NeverAcknowledged>, 4s),
      PlainCase("early-commands", "Send commands before the acknowledgement.",
                {&kSilentUntilAck, &kNoAckSurvived}, AsHost<CommandsBeforeAcknowledgement>, 700ms),
      PlainCase("second-acknowledgement", "Acknowledge again while counters are captured.",
                {&kSecondAck}, AsHost<AcknowledgedTwice>, 700ms),
      PlainCase("directory-request", "Ask for the directories.",
                {&kDirectoryOnRequest, &kTimelineDirectoryOnRequest}, AsHost<DirectoryIsRequested>),
  };
}

}  // namespace pipecheck::conformance
