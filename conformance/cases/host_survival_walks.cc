// After a target that misbehaves, an earlier session still works, and so does a new one.

#include <fmt/format.h>

#include "conformance/cases/case_lists.h"
#include "conformance/generator/flaw_generator.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

// The first misbehaviour has the host to itself, so that it is judged in a host that serves only
// one target at a time. All later ones have a witness.
class Survival {
 public:
  explicit Survival(HostWalkBuilder& walk) : walk_(walk) {}

  // Call it when the target that will misbehave has been acknowledged. That one is then neither the
  // host's oldest session nor its newest.
  void AddYoungerWitness() {
    if (witness_) (younger_ = walk_.ConnectPlain())->Serve();
  }

  // With `orders`, a host's adapter is told to stop and to capture again, which all others must
  // get.
  void Check(bool orders = false) {
    if (younger_) younger_->Check();
    if (younger_) std::exchange(younger_, {})->Do(HangUpStep{});
    if (witness_) witness_->Check();
    TargetSteps next = walk_.ConnectPlain();
    next.Serve();
    if (orders && walk_.facts().has_adapter) {
      for (const bool capture : {false, true}) walk_.Tell(capture);
      next.Serve();
    }
    if (witness_) return void(next.Do(HangUpStep{}));
    next.Do(ProbeStep{});
    witness_ = next;
  }

 private:
  HostWalkBuilder& walk_;
  std::optional<TargetSteps> witness_;
  std::optional<TargetSteps> younger_;
};

Case Harmful(std::string_view id, std::string_view summary, const Rule& rule,
             std::function<void(HostWalkBuilder&)> write, Duration length = 1s) {
  Case test_case = HostWalk(id, summary, {&rule}, std::move(write), length);
  test_case.harmful = true;
  return test_case;
}

Case Flawed(std::string_view id, std::string_view summary, FlawIn where) {
  const auto write = [where](HostWalkBuilder& walk) {
    walk.set_budget(15s);
    std::vector<FlawedSession> sessions = FlawedSessions(where);
    // A slow host does not get to the end.
    std::stable_partition(sessions.begin(), sessions.end(),
                          [](const auto& each) { return each.extreme; });
    Survival survival(walk);
    for (FlawedSession& session : sessions) {
      TargetSteps target = walk.Connect(session.order);
      for (Bytes& packet : session.valid)
        target.Add({.action = SendStep{std::move(packet)}, .wait = Wait::kRead, .handshake = true});
      if (!session.valid.empty() && (&session - sessions.data()) % 4 == 1)
        survival.AddYoungerWitness();
      target.SendFaulty(std::move(session.rest), std::move(session.flaw));
      target.Do(HangUpStep{});
      survival.Check();
    }
  };
  Case test_case = Harmful(id, summary, kHostSurvivesMalformed, write, 4s);
  test_case.generated = true;
  return test_case;
}

void SendRefusable(HostWalkBuilder& walk,
                   const std::vector<std::pair<std::string, Metadata>>& all) {
  for (const auto& [remark, metadata] : all) {
    TargetSteps target =
        walk.Connect(&metadata == &all.back().second ? ByteOrder::kBig : ByteOrder::kLittle);
    target.SendFaulty(target.Encode(metadata), remark);
    walk.Pause(100ms);
    target.Do(HangUpStep{});
  }
  Survival(walk).Check();
}

void SendBadMagic(HostWalkBuilder& walk) {
  std::vector<std::pair<std::string, Metadata>> all;
  for (const std::uint32_t magic : {kMagic ^ 0x0101, kMagic ^ 0x01000000, 0U}) {
    all.emplace_back(fmt::format("metadata with the magic {:#x}", magic), SampleMetadata());
    all.back().second.magic = magic;
  }
  SendRefusable(walk, all);
}

void SendOtherMajor(HostWalkBuilder& walk) {
  std::vector<std::pair<std::string, Metadata>> all;
  for (const std::uint32_t major : {2, 0, 257, 3}) {
    Metadata metadata = SampleMetadata();
    metadata.version = MakeVersion(major, 0, 0);
    all.emplace_back(fmt::format("metadata of version {}.0.0", major), metadata);
    for (PacketVersion& entry : metadata.versions) entry.version = metadata.version;
    all.emplace_back(fmt::format("metadata and packet types of version {}.0.0", major), metadata);
  }
  SendRefusable(walk, all);
}

// Sends the first bytes of the metadata or, after that, of a directory.
TargetSteps BeginAPacket(HostWalkBuilder& walk, bool metadata, std::size_t size,
                         Survival* with_younger = nullptr) {
  TargetSteps target = walk.Connect();
  if (!metadata) target.Greet();
  if (!metadata && with_younger != nullptr) with_younger->AddYoungerWitness();
  Bytes bytes = metadata ? target.Encode(SampleMetadata()) : target.Encode(PlainDirectory());
  bytes.resize(size);
  if (size > 0) target.SendFaulty(std::move(bytes));
  return target;
}

void HangUpInsidePackets(HostWalkBuilder& walk) {
  Survival survival(walk);
  for (const std::size_t size : {50, 5, 1, 7, 8, 9, 11, 12, 0}) {
    for (const bool metadata : {false, true}) {
      TargetSteps target = BeginAPacket(walk, metadata, size, size % 2 == 1 ? &survival : nullptr);
      walk.Pause(size == 50 ? 200ms : 20ms);  // So that no command is left unread.
      target.Do(HangUpStep{});
      survival.Check();
    }
  }
}

void LeaveCommandsUnread(HostWalkBuilder& walk) {
  Survival survival(walk);
  for (int round = 0; round < 2; ++round) {
    HangUpUnread(walk);
    survival.Check();
  }
  // The host then writes its selection to a connection that is closed.
  TargetSteps target = walk.ConnectPlain();
  target.Do(StallStep{});
  target.Send(OtherDirectory()).wait = Wait::kNothing;
  target.Do(HangUpStep{});
  walk.Pause(100ms);
  survival.Check();
}

void StaySilent(HostWalkBuilder& walk) {
  Survival survival(walk);
  for (const auto& [metadata, size] :
       {std::pair(true, 0), {true, 30}, {true, 5}, {false, 0}, {false, 5}, {false, 50}}) {
    TargetSteps silent = BeginAPacket(walk, metadata, size);
    walk.Pause(100ms);
    survival.Check(/*orders=*/true);
    silent.Do(HangUpStep{});
  }
}

void ClaimHugeBodies(HostWalkBuilder& walk) {
  Survival survival(walk);
  const auto claim = [&](PacketType type, std::uint32_t length) {
    const bool first = type == PacketType::kMetadata;
    TargetSteps target = first ? walk.Connect() : walk.ConnectPlain();
    if (!first) target.Serve();
    Bytes bytes = target.Encode(SampleMetadata());
    bytes.resize(kHeaderSize + 14);
    StoreHeader(bytes.data(), type, length, ByteOrder::kLittle);
    target.SendFaulty(bytes, fmt::format("a header that claims a body of {} bytes", length));
    survival.Check();
    target.Do(HangUpStep{});
  };
  claim(PacketType::kPeriodicCapture, 256 << 20);
  claim(PacketType::kMetadata, 256 << 20);
  for (const std::uint32_t length : {0x80000000U, 0xfffffff8U, ~0U})
    claim(PacketType::kCounterDirectory, length);
}

// A host that selects all counters writes 128 KiB for each of these directories.
void StallCommands(HostWalkBuilder& walk) {
  Survival survival(walk);
  survival.Check();
  TargetSteps target = walk.Connect(ByteOrder::kLittle, {.least_period = 1h});
  target.Greet();
  target.Send(PlainDirectory());
  target.Do(StallStep{});
  for (std::uint16_t cores = 65'000; cores < 65'006; ++cores) {
    target.Send(ArrayDirectory(cores));
  }
  // One that selects a few writes little, but each write takes room in the socket.
  for (Uid uid = 0; uid < 600; ++uid) target.Send(ProbeDirectory(uid)).set_joined(uid % 20 != 0);
  walk.Pause(200ms);
  survival.Check(/*orders=*/true);
  target.Do(ResumeStep{});
  survival.Check();
}

void Flood(HostWalkBuilder& walk) {
  Survival survival(walk);
  survival.Check();
  Metadata metadata = SampleMetadata();
  // Its timeline can't be switched off.
  std::erase_if(metadata.versions, [](const PacketVersion& entry) {
    return entry.type == PacketType::kDeactivateTimeline;
  });
  TargetSteps target = walk.Connect(ByteOrder::kLittle, {.least_period = 1h});
  target.Greet(metadata);
  target.Send(PlainDirectory());
  target.Send(StandardTimelineDirectory());
  target.Serve(0);
  target.Do(FloodStep{});
  walk.Pause(100ms);
  survival.Check(/*orders=*/true);
  target.Do(HangUpStep{});
}

void ExhaustDescriptors(HostWalkBuilder& walk) {
  walk.set_budget(15s);
  Survival survival(walk);
  survival.Check();
  walk.Add({LimitStep{}});
  std::vector<TargetSteps> targets;
  for (Count count = 0; count < tolerance::kSpareDescriptors + 4; ++count)
    targets.emplace_back(walk.Connect()).Greet();
  for (TargetSteps& target : targets) target.Do(HangUpStep{});
  // For the host to free their descriptors, and to try accepting again.
  walk.Pause(walk.facts().patience(tolerance::kRead));
  survival.Check();
}

}  // namespace

std::vector<Case> HostSurvivalWalks() {
  return {
      Harmful("host-bad-magic", "Send a wrong magic.", kHostRefusesMagic, SendBadMagic),
      Harmful("host-newer-major", "Send major versions other than 1.", kHostRefusesMajor,
              SendOtherMajor),
      Flawed("host-malformed-metadata", "Send metadata with each field wrong in turn.",
             FlawIn::kMetadata),
      Flawed("host-malformed-directory", "Send counter directories with each field wrong in turn.",
             FlawIn::kDirectory),
      Flawed("host-malformed-traffic", "Send malformed captures, echoes and headers.",
             FlawIn::kTraffic),
      Flawed("host-malformed-timeline", "Send timelines with each field wrong in turn.",
             FlawIn::kTimeline),
      Harmful("host-cut-off", "Hang up inside a packet.", kHostSurvivesCutOff, HangUpInsidePackets),
      Harmful("host-unread-commands", "Hang up without reading.", kHostSurvivesHangUp,
              LeaveCommandsUnread, 2s),
      Harmful("host-silent-target", "Connect and send nothing, or a part of a packet.",
              kHostSurvivesSilent, StaySilent, 3s),
      Harmful("host-greedy-target", "Claim bodies of 256 MiB and more.", kHostSurvivesGreedy,
              ClaimHugeBodies, 2s),
      Harmful("host-flood", "Send valid packets without a pause, beside other targets.",
              kHostSurvivesFlood, Flood),
      Harmful("host-descriptor-limit", "Connect more targets than the host has descriptors for.",
              kHostSurvivesNoDescriptors, ExhaustDescriptors, 7s),
      Harmful("host-stalled-target", "Read no commands, while the host has many to send.",
              kHostSurvivesStall, StallCommands, 3s),
  };
}

}  // namespace pipecheck::conformance
