// Commands reach a target in pieces, joined, unknown or malformed.

#include <algorithm>

#include "conformance/cases/case_lists.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

Step& SendCut(WalkBuilder& walk, const Packet& packet, Cuts cuts, Duration pause) {
  return walk.Add({SendStep{walk.Encode(packet), std::move(cuts), pause}});
}

// Samples go on while the rest of a command is awaited.
void HoldBackInACapture(WalkBuilder& walk, const Packet& command, std::size_t cut) {
  if (walk.CanCapture()) walk.Send(walk.Selection(walk.Uids(1), 10ms));
  SendCut(walk, command, {cut}, 1100ms);
  if (walk.CanCapture()) walk.Pause(tolerance::kLongBlock - 1s);
}

void SplitHeader(WalkBuilder& walk) {
  walk.Acknowledge();
  const Packet ping = walk.Ping();
  SendCut(walk, ping, {4}, 20ms);
  SendCut(walk, ping, EveryByte(1, kHeaderSize), 5ms);
  for (std::size_t cut = 1; cut < kHeaderSize; ++cut) {
    // The end of one command comes with the start of the next.
    walk.Send(ping);
    SendCut(walk, ping, {cut}, 2ms).set_joined(true);
  }
  HoldBackInACapture(walk, ping, 7);
}

PeriodicSelection SplitAfterHeader(WalkBuilder& walk) {
  walk.Acknowledge();
  walk.Require(walk.Obeys(PacketType::kPeriodicSelection), Cause::kNoSelections);
  PeriodicSelection selection{kUsualPeriod, walk.Uids(3)};
  SendCut(walk, selection, {kHeaderSize}, 20ms);
  return selection;
}

void SplitBody(WalkBuilder& walk) {
  PeriodicSelection selection = SplitAfterHeader(walk);
  const std::size_t size = walk.Encode(selection).size();
  SendCut(walk, selection, EveryByte(kHeaderSize, size), 5ms);
  for (std::size_t cut = kHeaderSize + 1; cut < size; ++cut) {
    // Bytes that are left over from the command before must not pass for this one's.
    std::ranges::reverse(selection.uids);
    selection.period = cut % 2 == 0 ? 10ms : 70ms;
    SendCut(walk, selection, {cut}, 2ms).wait = Wait::kReplies;
  }
  SendCut(walk, PeriodicSelection{kUsualPeriod, selection.uids}, {size - 1}, 1100ms);
  if (walk.Obeys(PacketType::kJobSelection))
    HoldBackInACapture(walk, JobSelection{kJobToRun, walk.Uids(1)}, kHeaderSize + 3);
}

void JoinCommands(WalkBuilder& walk) {
  walk.Acknowledge();
  const Packet ping = walk.Ping();
  walk.Send(ping);
  if (walk.Obeys(PacketType::kPeriodicSelection)) {
    for (const PeriodicSelection& selection :
         {PeriodicSelection{kUsualPeriod, walk.Uids(1)},
          PeriodicSelection{kUsualPeriod, walk.Uids(3)}, PeriodicSelection{.empty = true}}) {
      walk.Send(selection).set_joined(true);
    }
  }
  walk.Send(ping).set_joined(true);
  if (!walk.Obeys(PacketType::kDeactivateTimeline)) return;
  // More than a small read or one turn of a loop takes. They need no room for replies.
  for (int i = 0; i < 600; ++i) walk.Send(DeactivateTimeline{}).set_joined(i > 0);
  walk.Send(ping).set_joined(true);
}

void SendUnknownPackets(WalkBuilder& walk) {
  walk.Acknowledge();
  const Packet ping = walk.Ping();
  if (walk.CanCapture()) walk.Send(walk.Selection(walk.Uids(1), 10ms));
  const Bytes whole = walk.Encode(PeriodicSelection{2 * kUsualPeriod, walk.Uids(2)});
  const Bytes body(whole.begin() + kHeaderSize, whole.end());
  std::vector<Packet> packets{RawPacket{MakePacketType(0, 0x3f0)},
                              RawPacket{MakePacketType(0x2a, 1), whole}};
  for (const std::size_t size : {1, 2, 3, 13, 255, 256, 257, 4088, 4096})
    packets.emplace_back(RawPacket{MakePacketType(0, 0x3f1), Bytes(size, 0xa5)});
  // Each differs from 0/4 in one bit of its type.
  for (int bit = 19; bit < 32; ++bit) {
    packets.emplace_back(RawPacket{
        PacketType{static_cast<std::uint32_t>(PacketType::kPeriodicSelection) | 1U << bit}, body});
  }
  packets.emplace_back(RawPacket{MakePacketType(0, 8)});
  for (const Packet& command :
       std::vector<Packet>{JobSelection{.empty = true}, DeactivateTimeline{}, ActivateTimeline{}}) {
    if (!walk.Obeys(TypeOf(command))) packets.push_back(command);
  }
  for (const Packet& packet : packets) {
    walk.Send(packet, Wait::kReplies);
    walk.Send(ping);
  }
  // What follows it in the same read is not skipped with it.
  walk.Send(packets[1]);
  walk.Send(ping).set_joined(true);
  walk.set_budget(5s);
}

// No read gets such a body at once, so the walk first shows that a late body does no harm.
void SendLongUnknownPackets(WalkBuilder& walk) {
  SplitAfterHeader(walk);
  for (const std::size_t size : {4097, 32'768, 65'535, 65'536, 65'537}) {
    walk.Send(RawPacket{MakePacketType(0, 0x3f1), Bytes(size, 0xa5)}, Wait::kReplies);
    walk.Send(walk.Ping());
  }
}

void SurviveSelections(WalkBuilder& walk, const std::vector<Packet>& selections) {
  walk.Require(walk.Obeys(PacketType::kPeriodicSelection), Cause::kNoSelections);
  for (const Packet& selection : selections) {
    if (!walk.Obeys(TypeOf(selection))) continue;
    walk.Send(selection, Wait::kReplies);
    walk.Pause(20ms, Wait::kNothing);
    walk.Send(walk.Ping());
  }
  walk.Pause(100ms);
}

// A target may hang up on the first, so each kind that is most likely to harm has a walk to itself.
void SendShortSelections(WalkBuilder& walk) {
  walk.Acknowledge();
  std::vector<Packet> selections;
  for (const std::size_t size : {2, 1, 3})
    selections.emplace_back(RawPacket{PacketType::kPeriodicSelection, Bytes(size)});
  SurviveSelections(walk, selections);
}

RawPacket WithExtraByte(const WalkBuilder& walk, const Packet& packet) {
  Bytes body = walk.Encode(packet);
  body.erase(body.begin(), body.begin() + kHeaderSize);
  body.push_back(0);
  return {TypeOf(packet), body};
}

void SendHalfAUid(WalkBuilder& walk) {
  walk.Acknowledge();
  SurviveSelections(walk, {WithExtraByte(walk, PeriodicSelection{kUsualPeriod, walk.Uids(1)}),
                           WithExtraByte(walk, PeriodicSelection{kUsualPeriod})});
}

void SendMalformedJobs(WalkBuilder& walk) {
  walk.Acknowledge();
  SurviveSelections(walk, {RawPacket{PacketType::kJobSelection, Bytes(6)},
                           RawPacket{PacketType::kJobSelection, Bytes(1)},
                           WithExtraByte(walk, JobSelection{1, walk.Uids(1)})});
}

void SendSurplusBodies(WalkBuilder& walk) {
  using enum PacketType;
  walk.Acknowledge();
  std::vector<Packet> commands;
  for (const PacketType type :
       {kDirectoryRequest, kAcknowledgement, kActivateTimeline, kDeactivateTimeline})
    commands.emplace_back(RawPacket{type, Bytes(5, 0xa5)});
  SurviveSelections(walk, commands);
}

void SendLongSelection(WalkBuilder& walk) {
  walk.Acknowledge();
  // Twice what Arm NN declares, yet small enough to cross a socket in one piece.
  SurviveSelections(walk, {PeriodicSelection{kUsualPeriod, walk.UnusedUids(4000)}});
}

void RepeatAUidOften(WalkBuilder& walk) {
  walk.Acknowledge();
  // The selection fits in 4 KiB, and a capture of all its copies does not.
  walk.Send(PeriodicSelection{kUsualPeriod, std::vector(2000, walk.RequireUids(1).front())});
}

void ClaimHugeLength(WalkBuilder& walk) {
  SplitAfterHeader(walk);
  Bytes bytes(kHeaderSize + (96 << 10));
  StoreHeader(bytes.data(), PacketType::kPeriodicSelection, 64 << 20, walk.facts().order);
  walk.Add({SendStep{bytes}, Wait::kNothing});
  // A target may fill what is claimed, so only one that has hung up on less gets these.
  for (const std::uint32_t length : {0xfffffffcU, 0x80000000U}) {
    walk.Do(ConnectStep{tolerance::kReconnection.usual});
    walk.Send(Acknowledgement{}, Wait::kReplies);
    StoreHeader(bytes.data(), PacketType::kPeriodicSelection, length, walk.facts().order);
    walk.Add({SendStep{bytes}, Wait::kNothing});
  }
}

}  // namespace

std::vector<Case> FramingWalks() {
  return {
      HarmfulWalk("split-header", "Cut a header at each byte.", {&kSplitHeader, &kCaptureRate},
                  SplitHeader, 2500ms),
      ScenarioWalk("split-acknowledgement"),
      HarmfulWalk("split-body", "Cut a body at each byte.", {&kSplitBody, &kCaptureRate}, SplitBody,
                  3500ms),
      PlainWalk("joined-commands", "Send several commands in one write.",
                {&kJoinedCommands, &kRepliesInOrder}, JoinCommands),
      ScenarioWalk("joined-acknowledgement"),
      HarmfulWalk("unknown-packets", "Send packets of unknown and unlisted types.",
                  {&kUnknownSurvived, &kUnknownSkipped}, SendUnknownPackets, 1s),
      HarmfulWalk("unknown-long", "Send unknown packets of up to 64 KiB.",
                  {&kUnknownSurvived, &kUnknownSkipped}, SendLongUnknownPackets),
      HarmfulWalk("malformed-short", "Send selections that are too short.", {&kMalformedSurvived},
                  SendShortSelections),
      HarmfulWalk("malformed-odd", "Send selections that end in half a uid.", {&kMalformedSurvived},
                  SendHalfAUid),
      HarmfulWalk("malformed-job", "Send per-job selections of a wrong length.",
                  {&kMalformedSurvived}, SendMalformedJobs),
      HarmfulWalk("malformed-surplus", "Give a body to the commands that have none.",
                  {&kMalformedSurvived}, SendSurplusBodies),
      HarmfulWalk("malformed-long", "Select 4,000 undeclared uids.", {&kMalformedSurvived},
                  SendLongSelection),
      HarmfulWalk("malformed-repeated", "Select one uid 2,000 times.", {&kMalformedSurvived},
                  RepeatAUidOften),
      HarmfulWalk("huge-length", "Claim a body of 64 MiB, and up to 4 GiB if it refuses that.",
                  {&kHugeLengthSurvived}, ClaimHugeLength, 3s),
  };
}

}  // namespace pipecheck::conformance
