// After a target that misbehaves, a host still serves the next one.

#include <algorithm>

#include <fmt/format.h>

#include "conformance/cases/case_lists.h"
#include "conformance/cases/fake_target.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

void NextIsServed(Trial& trial, const Rule& rule) {
  FakeTarget next(trial, ConnectAgain(trial, rule));
  next.Handshake(rule);
  next.SendDirectory();
  next.ExpectAccepted(rule);
}

// A host that serves one target at a time, or none, has that defect and not this one.
void StakeBesideAnother(Trial& trial, const Rule& rule, const std::string& doing) {
  trial.Unless({&rule, PlayTwoHandshakes, {&kHostAcknowledges, &kHostSeveralTargets}});
  StakeVariant(trial, rule, doing);
}

struct Malformed {
  const char* what;
  std::size_t prelude;  // How many of the metadata, the directory and the timeline come first.
  Bytes bytes;
};

Bytes Patched(const Packet& packet, std::size_t body_offset, std::uint32_t word) {
  Bytes bytes = Encoder(ByteOrder::kLittle).Encode(packet);
  Store(&bytes.at(kHeaderSize + body_offset), word, ByteOrder::kLittle);
  return bytes;
}

Bytes Raw(PacketType type, Bytes body, const Layout& layout = {}) {
  return Encoder(ByteOrder::kLittle).Encode(RawPacket{type, std::move(body)}, layout);
}

// The plain directory, with another length on its first counter's name.
Bytes WithNameLength(std::uint32_t length) {
  Bytes bytes = Encoder(ByteOrder::kLittle).Encode(PlainDirectory());
  constexpr std::string_view kName("Jobs\0", 5);
  const auto name = std::search(bytes.begin(), bytes.end(), kName.begin(), kName.end());
  Store(&*name - sizeof length, length, ByteOrder::kLittle);
  return bytes;
}

// The connections are left open, since hanging up is another case.
void SurvivesEach(Trial& trial, const std::vector<Malformed>& all) {
  StakeBesideAnother(trial, kHostSurvivesMalformed, "");
  trial.findings().Excuse({&kHostWellFormed, &kHostKnownCommands, &kHostAcknowledgesFirst,
                           &kHostDeclaredUids, &kHostUniqueUids});
  for (const Malformed& malformed : all) {
    trial.Stake(kHostSurvivesMalformed, fmt::format("A target sent {}.", malformed.what));
    FakeTarget target(trial, &malformed == all.data()
                                 ? trial.Start()
                                 : ConnectAgain(trial, kHostSurvivesMalformed));
    if (malformed.prelude > 0) target.Handshake(kHostSurvivesMalformed);
    if (malformed.prelude > 1) target.SendDirectory();
    if (malformed.prelude > 2) target.SendTimeline();
    target.link().vital = false;
    trial.Write(target.link(), malformed.bytes);
    trial.WaitFor([&] { return !target.link().open() || target.link().PeerHasRead(); }, 1s);
    trial.Linger(trial.Window(80ms));
  }
  NextIsServed(trial, kHostSurvivesMalformed);
}

void MetadataIsMalformed(Trial& trial) {
  const Metadata metadata = SampleMetadata();
  Bytes magic_alone = Patched(metadata, 0, kMagic);
  magic_alone =
      Raw(PacketType::kMetadata, {&magic_alone[kHeaderSize], &magic_alone[kHeaderSize + 4]});
  SurvivesEach(trial,
               {{"metadata that holds only the magic", 0, magic_alone},
                {"metadata with a string outside the body", 0, Patched(metadata, 16, 1 << 30)},
                {"metadata with a table outside the body", 0, Patched(metadata, 32, ~3U)},
                {"a directory in place of metadata", 0, Patched(PlainDirectory(), 0, 0)}});
}

void DirectoryIsMalformed(Trial& trial) {
  const CounterDirectory directory = PlainDirectory();
  CounterDirectory orphan = directory;
  orphan.categories[0].counters[0].device = 9;
  CounterDirectory backwards = directory;
  backwards.categories[0].counters[0].last_uid = 2;
  SurvivesEach(
      trial, {{"a directory of 3 bytes", 1, Raw(PacketType::kCounterDirectory, Bytes(3))},
              {"a directory that claims 65,535 categories", 1, Patched(directory, 16, 0xffff0000)},
              {"a directory with a table outside the body", 1, Patched(directory, 20, ~3U)},
              {"a string of length 0", 1, WithNameLength(0)},
              {"a string that runs past its packet", 1, WithNameLength(~0U)},
              {"a counter on an undeclared device", 1, Patched(orphan, 0, 0)},
              {"a counter whose last uid is below its first", 1, Patched(backwards, 0, 0)}});
}

void TrafficIsMalformed(Trial& trial) {
  using enum PacketType;
  SurvivesEach(
      trial,
      {{"a capture of 4 bytes", 2, Raw(kPeriodicCapture, Bytes(4))},
       {"a capture that ends in half a pair", 2, Raw(kPeriodicCapture, Bytes(11))},
       {"a capture of an undeclared uid", 2, Patched(PeriodicCapture{0, {{9999, 1}}}, 0, 1)},
       {"an echo of odd length", 2, Raw(kPeriodicSelection, Bytes(5))},
       {"a packet of an unknown type", 2, Raw(MakePacketType(0x2a, 1), Bytes(13))},
       {"a packet that only hosts send", 2, Raw(kAcknowledgement, {})},
       {"a reserved header bit", 2, Raw(kPeriodicCapture, Bytes(8), {.header_bits = 0x100})}});
}

void TimelineIsMalformed(Trial& trial) {
  const TimelineMessages label{{Label{1, "text"}}};
  SurvivesEach(
      trial, {{"a timeline message before its directory", 2, Patched(label, 0, 0)},
              {"a timeline directory of 2 bytes", 2, Raw(PacketType::kTimelineDirectory, Bytes(2))},
              {"a timeline directory that claims 4 billion declarations", 2,
               Patched(StandardTimelineDirectory(), 3, ~0U)},
              {"a message of an undeclared id", 3, Patched(label, 0, 99)},
              {"a label of length 0", 3, Patched(label, 12, 0)},
              {"a label that runs past its packet", 3, Patched(label, 12, 1 << 30)}});
}

void HangsUpWithCommandsUnread(Trial& trial) {
  StakeVariant(trial, kHostSurvivesHangUp, "A target hung up without reading the host's commands.");
  FakeTarget target(trial, trial.Start());
  target.link().reading = false;
  target.Send(SampleMetadata());
  trial.Linger(trial.Window(150ms));
  target.SendDirectory();
  trial.Linger(trial.Window(150ms));
  target.link().HangUp();
  trial.Linger(trial.Window(250ms));

  trial.Stake(kHostSurvivesHangUp, "A target sent its metadata and hung up at once.");
  Link& hasty = ConnectAgain(trial, kHostSurvivesHangUp);
  trial.Write(hasty, target.Encode(SampleMetadata()));
  hasty.HangUp();
  trial.Linger(trial.Window(250ms));
  NextIsServed(trial, kHostSurvivesHangUp);
}

void HangsUpInsideAPacket(Trial& trial) {
  trial.Unless({&kHostSurvivesCutOff, HangsUpWithCommandsUnread, {&kHostSurvivesHangUp}});
  StakeVariant(trial, kHostSurvivesCutOff, "A target hung up inside a packet's body.");
  const auto cut_off = [&](FakeTarget& target, const Packet& packet, std::size_t size) {
    Bytes bytes = target.Encode(packet);
    bytes.resize(size);
    target.link().vital = false;
    trial.Write(target.link(), bytes);
    trial.Linger(trial.Window(200ms));  // So that no command is left unread.
    target.link().HangUp();
    trial.Linger(trial.Window(100ms));
  };
  FakeTarget in_body(trial, trial.Start());
  in_body.Handshake(kHostSurvivesCutOff);
  cut_off(in_body, PlainDirectory(), 50);

  trial.Stake(kHostSurvivesCutOff, "A target hung up inside a header.");
  FakeTarget in_header(trial, ConnectAgain(trial, kHostSurvivesCutOff));
  in_header.Handshake(kHostSurvivesCutOff);
  cut_off(in_header, PlainDirectory(), 5);

  trial.Stake(kHostSurvivesCutOff, "A target hung up inside its metadata.");
  FakeTarget in_metadata(trial, ConnectAgain(trial, kHostSurvivesCutOff));
  cut_off(in_metadata, SampleMetadata(), 30);
  NextIsServed(trial, kHostSurvivesCutOff);
}

void StaysSilent(Trial& trial) {
  StakeBesideAnother(trial, kHostSurvivesSilent, "A target connected and sent nothing.");
  trial.Start().vital = false;
  trial.Linger(100ms);
  NextIsServed(trial, kHostSurvivesSilent);

  trial.Stake(kHostSurvivesSilent, "A target sent half its metadata, and then nothing.");
  FakeTarget slow(trial, ConnectAgain(trial, kHostSurvivesSilent));
  slow.link().vital = false;
  trial.Write(slow.link(), ByteView(slow.Encode(SampleMetadata())).first(30));
  trial.Linger(100ms);
  NextIsServed(trial, kHostSurvivesSilent);
}

void ClaimsAHugeBody(Trial& trial) {
  constexpr std::uint32_t kClaim = 256 << 20;
  StakeBesideAnother(trial, kHostSurvivesGreedy, "A header claimed a body of 256 MiB.");
  FakeTarget target(trial, trial.Start());
  target.Handshake(kHostSurvivesGreedy);
  target.SendDirectory();
  target.ExpectAccepted(kHostSurvivesGreedy, 150ms);
  const auto before = trial.subject().PeakMemory();

  target.link().vital = false;
  Bytes bytes(kHeaderSize + 14);
  StoreHeader(bytes.data(), PacketType::kPeriodicCapture, kClaim, ByteOrder::kLittle);
  trial.Write(target.link(), bytes);
  trial.WaitFor([&] { return !target.link().open() || target.link().PeerHasRead(); }, 1s);
  trial.Linger(trial.Window(400ms));
  if (const auto after = trial.subject().PeakMemory(); before && after) {
    const std::uint64_t used = std::max(after->resident, before->resident) - before->resident;
    const std::uint64_t reserved = std::max(after->reserved, before->reserved) - before->reserved;
    // The C library reserves 128 MiB for a moment when a thread first allocates.
    trial.Check(kHostSurvivesGreedy, used < kClaim / 2 && reserved < kClaim / 4 * 3,
                {"its memory to grow with the bytes that arrive",
                 fmt::format("It grew by {} MiB.", std::max(used, reserved) >> 20),
                 target.link().last_write()});
  }
  NextIsServed(trial, kHostSurvivesGreedy);
}

}  // namespace

std::vector<Case> HostSurvivalCases() {
  return {
      HarmfulCase("host-malformed-metadata", "Send malformed metadata.", {&kHostSurvivesMalformed},
                  MetadataIsMalformed),
      HarmfulCase("host-malformed-directory", "Send malformed counter directories.",
                  {&kHostSurvivesMalformed}, DirectoryIsMalformed, 800ms),
      HarmfulCase("host-malformed-traffic", "Send malformed captures, echoes and headers.",
                  {&kHostSurvivesMalformed}, TrafficIsMalformed, 800ms),
      HarmfulCase("host-malformed-timeline", "Send malformed timelines.", {&kHostSurvivesMalformed},
                  TimelineIsMalformed, 800ms),
      HarmfulCase("host-cut-off", "Hang up inside a packet.", {&kHostSurvivesCutOff},
                  HangsUpInsideAPacket, 1s),
      HarmfulCase("host-unread-commands", "Hang up without reading.", {&kHostSurvivesHangUp},
                  HangsUpWithCommandsUnread, 1s),
      HarmfulCase("host-silent-target", "Connect and send nothing.", {&kHostSurvivesSilent},
                  StaysSilent, 3s),
      HarmfulCase("host-greedy-target", "Claim a body of 256 MiB.", {&kHostSurvivesGreedy},
                  ClaimsAHugeBody, 700ms),
  };
}

}  // namespace pipecheck::conformance
