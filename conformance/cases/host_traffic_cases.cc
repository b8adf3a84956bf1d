// A host is sent valid traffic of every kind, cut and joined in any way.

#include <algorithm>
#include <list>

#include "conformance/cases/case_lists.h"
#include "conformance/cases/fake_target.h"
#include "conformance/monitor/describe.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

void DirectoryIsEmpty(Trial& trial) {
  PlayVariant(trial, kHostDirectories, "Sent an empty counter directory.", {.directory = {}});
}

void DirectoryIsLarge(Trial& trial) {
  PlayVariant(trial, kHostDirectories, "Sent a directory of 2,000 counters.",
              {.directory = LargeDirectory()});
}

void DirectoryHasDevices(Trial& trial) {
  PlayVariant(
      trial, kHostDirectories,
      "Sent a directory with devices, sets, a counter on four cores and the uids 0 and 65535.",
      {.directory = RichDirectory()});
}

void DirectoryPartsAreReordered(Trial& trial) {
  PlayVariant(trial, kHostDirectories,
              "Sent a directory with its parts in another order, and gaps between them.",
              {.directory = RichDirectory(), .directory_layout = ShuffledRichLayout()});
}

void DirectoryIsReplaced(Trial& trial) {
  FakeTarget target(trial, trial.Start());
  target.PlaySession();
  trial.Stake(kHostDirectories, "Replaced the counter directory.");
  const CounterDirectory directory = OtherDirectory();
  const Place before = target.asked_at();
  // A late first selection may cross the new directory, and the host need not select again.
  const bool had_selected = target.has_selected();
  target.SendDirectory(directory);
  target.ExpectAccepted(kHostDirectories, 0ms);
  target.Serve(trial.Window(300ms));
  target.ExpectAccepted(kHostDirectories);
  if (!had_selected || target.asked_at() == before) return;
  std::vector<Uid> gone;
  const auto up_to_date = [&] {
    gone = target.asked().value_or(PeriodicSelection{}).uids;
    std::erase_if(gone, [&](Uid uid) { return directory.Find(uid) != nullptr; });
    return gone.empty();
  };
  const bool only_new = trial.WaitFor(up_to_date, trial.Window(2s));
  trial.Check(kHostDeclaredUids, only_new,
              {"only uids of the new directory", "Its last selection has " + Describe(gone) + ".",
               target.asked_at()});
}

void CapturesOfEveryKind(Trial& trial) {
  FakeTarget target(trial, trial.Start());
  target.PlaySession();
  // Values that were not asked for are no target's right, so a host may object to them.
  trial.Require(target.capturing(), "the host selects no counters");
  trial.Stake(kHostCaptures, "Sent one sample spread over several captures.");
  const std::uint64_t time = target.Timestamp();
  for (const CounterValue& value : target.Values()) target.Send(PeriodicCapture{time, {value}});
  target.ExpectAccepted(kHostCaptures);
  trial.Stake(kHostCaptures, "Sent captures before and after a job.");
  target.SendJobCaptures();
  target.ExpectAccepted(kHostCaptures, 250ms);
}

void ThreadIdsAreWide(Trial& trial) {
  PlayVariant(trial, kHostTimeline, "Sent a timeline with thread ids of 8 bytes.",
              {.timeline = StandardTimelineDirectory(8)});
}

void TimelineDirectoryIsShort(Trial& trial) {
  PlayVariant(trial, kHostShortDirectory,
              "Sent the timeline directory 4 bytes short, as Arm NN does.",
              {.timeline_layout = {.short_end = true}});
}

void PlayInPieces(Trial& trial, const std::string& doing,
                  const std::function<std::vector<std::size_t>(std::size_t)>& cuts,
                  Duration pause) {
  StakeVariant(trial, kHostSplitPackets, doing);
  FakeTarget target(trial, trial.Start());
  target.deliver = [&](const Bytes& bytes) {
    trial.WriteInPieces(target.link(), bytes, cuts(bytes.size()), pause);
    // The last piece must not join the next packet, which is another rule.
    trial.WaitFor([&] { return target.link().PeerHasRead(); }, trial.Window(1s));
  };
  target.Send(SampleMetadata());
  target.AwaitAcknowledgement(kHostSplitPackets);
  target.PlaySession(&kHostSplitPackets, doing);
}

void PacketsAreSplit(Trial& trial) {
  const auto cuts = [](std::size_t size) {
    if (size == kHeaderSize) return std::vector<std::size_t>{4};
    return std::vector<std::size_t>{4, kHeaderSize, size - 1};
  };
  PlayInPieces(trial, "Cut each packet inside its header, after it, and before its last byte.",
               cuts, 20ms);
}

void PacketsComeByteByByte(Trial& trial) {
  const auto cuts = [](std::size_t size) { return EveryByte(1, std::min<std::size_t>(size, 24)); };
  PlayInPieces(trial, "Sent the first 24 bytes of each packet one by one.", cuts, 0ms);
}

// Sends the timeline and then the counter directory, and tells whether the host selects counters.
bool SelectsAfterDirectory(Trial& trial, FakeTarget& target, bool joined, Duration timeout) {
  Bytes bytes;
  if (joined) {
    target.deliver = [&](const Bytes& one) { bytes.insert(bytes.end(), one.begin(), one.end()); };
  }
  target.SendTimeline();
  target.SendDirectory();
  target.deliver = nullptr;
  if (joined) target.Send(bytes);
  return trial.WaitFor([&] { return target.has_selected(); }, timeout);
}

void PacketsAreJoined(Trial& trial) {
  // A host that loses a packet shows it only by not acting on it, and a host is free not to act.
  // So silence counts only if it does act on the same packets when they come one by one.
  const auto one_by_one = [](Trial& control) {
    FakeTarget target(control, control.Start());
    target.Handshake();
    control.Check(kHostSelectsWhenTold,
                  SelectsAfterDirectory(control, target, false, control.Window(500ms)), {});
  };
  StakeVariant(trial, kHostJoinedPackets,
               "Sent the timeline and the counter directory in one write.");
  FakeTarget target(trial, trial.Start());
  target.Handshake(kHostJoinedPackets);
  const bool selects = SelectsAfterDirectory(trial, target, true, trial.Window(2s));
  target.ExpectAccepted(kHostJoinedPackets, 250ms);
  if (selects) return;
  trial.Unless({&kHostJoinedPackets,
                one_by_one,
                {&kHostSelectsWhenTold, &kHostAcknowledges},
                Control::Otherwise::kPass});
  trial.FailAndEnd(kHostJoinedPackets, {"a selection, as when these packets come one by one",
                                        "None came.", target.link().last_write()});
}

void SeveralTargetsAreServed(Trial& trial) {
  const std::string doing = "Connected four targets, and let them send in turns.";
  StakeVariant(trial, kHostSeveralTargets, doing);
  std::list<FakeTarget> targets;
  for (int i = 0; i < 4; ++i) {
    TargetPlan plan;
    plan.metadata.pid += i;
    Link& link = i == 0 ? trial.Start() : ConnectAgain(trial, kHostSeveralTargets);
    targets.emplace_back(trial, link, plan).Handshake(kHostSeveralTargets);
  }
  for (FakeTarget& target : targets) target.SendDirectory();
  for (FakeTarget& target : targets) target.SendTimeline();
  for (int round = 0; round < 3; ++round) {
    for (FakeTarget& target : targets) target.Serve(15ms);
  }
  for (FakeTarget& target : targets) target.ExpectAccepted(kHostSeveralTargets);
}

}  // namespace

std::vector<Case> HostTrafficCases() {
  return {
      PlainCase("host-directory-empty", "Declare no counters.", {&kHostDirectories},
                DirectoryIsEmpty),
      PlainCase("host-directory-large", "Declare 2,000 counters.", {&kHostDirectories},
                DirectoryIsLarge),
      PlainCase("host-directory-devices", "Declare devices, sets and a counter on four cores.",
                {&kHostDirectories, &kHostDeclaredUids, &kHostUniqueUids}, DirectoryHasDevices),
      PlainCase("host-directory-order", "Send the directory's parts in another order.",
                {&kHostDirectories}, DirectoryPartsAreReordered),
      PlainCase("host-directory-replaced", "Replace the counter directory.",
                {&kHostDirectories, &kHostDeclaredUids}, DirectoryIsReplaced, 1400ms),
      PlainCase("host-captures", "Send spread samples and per-job captures.", {&kHostCaptures},
                CapturesOfEveryKind, 1400ms),
      PlainCase("host-wide-thread-ids", "Send thread ids of 8 bytes.", {&kHostTimeline},
                ThreadIdsAreWide),
      PlainCase("host-short-directory", "Send Arm NN's short timeline directory.",
                {&kHostShortDirectory}, TimelineDirectoryIsShort),
      PlainCase("host-split", "Send each packet in pieces.", {&kHostSplitPackets}, PacketsAreSplit,
                1s),
      PlainCase("host-byte-by-byte", "Send the start of each packet byte by byte.",
                {&kHostSplitPackets}, PacketsComeByteByByte, 1s),
      PlainCase("host-joined", "Send several packets in one write.", {&kHostJoinedPackets},
                PacketsAreJoined, 2s),
      PlainCase("host-several-targets", "Play four targets at once.", {&kHostSeveralTargets},
                SeveralTargetsAreServed),
  };
}

}  // namespace pipecheck::conformance
