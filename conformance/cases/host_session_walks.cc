// A host is played one valid target that differs from the plain one in one way.

#include "conformance/cases/case_lists.h"
#include "conformance/model/host_model.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

struct Variant {
  ByteOrder order = ByteOrder::kLittle;
  Metadata metadata = SampleMetadata();
  Layout metadata_layout{};
  CounterDirectory directory = PlainDirectory();
  Layout directory_layout{};
  std::uint8_t thread_id_size = 4;
  bool short_end = false;
};

void SendTimeline(TargetSteps& target, std::uint8_t thread_id_size = 4, bool short_end = false) {
  target.Send(StandardTimelineDirectory(thread_id_size), {.short_end = short_end});
  target.Send(SampleTimeline(1000, thread_id_size == 8 ? 0x7f12'3456'789a : 0x12345));
}

void Play(HostWalkBuilder& walk, const Variant& variant) {
  TargetSteps target = walk.Connect(variant.order);
  target.Greet(variant.metadata, variant.metadata_layout);
  target.Send(variant.directory, variant.directory_layout);
  SendTimeline(target, variant.thread_id_size, variant.short_end);
  target.Check();
}

// For a host whose adapter has that feature.
Case ReportedWalk(std::string_view id, std::string_view summary, std::vector<const Rule*> rules,
                  const char* feature, const std::function<void(HostWalkBuilder&)>& write) {
  Case test_case = HostWalk(id, summary, std::move(rules), [=](HostWalkBuilder& walk) {
    walk.Require(feature);
    write(walk);
  });
  test_case.needs_adapter = true;
  return test_case;
}

std::function<void(HostWalkBuilder&)> Plays(Variant variant) {
  return [variant = std::move(variant)](HostWalkBuilder& walk) { Play(walk, variant); };
}

Variant ReorderedMetadata() {
  return {.metadata_layout = {.parts = {{"versions"},
                                        {"process_name", 4},
                                        {"software_version"},
                                        {"hardware_version"},
                                        {"info", 3}}}};
}

Variant NewerMinor() {
  Variant variant;
  variant.metadata.version = MakeVersion(1, 7, 3);
  for (PacketVersion& entry : variant.metadata.versions) entry.version = MakeVersion(1, 2, 9);
  return variant;
}

Variant UnknownEntries() {
  Variant variant;
  auto& table = variant.metadata.versions;
  table.insert(table.begin() + 1, {MakePacketType(0, 0x3f0)});
  table.push_back({MakePacketType(0x2a, 1), MakeVersion(2, 0, 0)});
  return variant;
}

// Arm NN 20.05 lists only 0/0 to 0/4 and 1/0.
Variant UnlistedPackets() {
  Variant variant;
  std::erase_if(variant.metadata.versions, [](const PacketVersion& entry) {
    return entry.type > PacketType::kPeriodicSelection &&
           entry.type != PacketType::kTimelineDirectory;
  });
  return variant;
}

void RepeatMetadata(HostWalkBuilder& walk) {
  TargetSteps target = walk.Connect();
  target.Greet().wait = Wait::kRead;
  target.Send(SampleMetadata()).wait = Wait::kReplies;
  target.Send(SampleMetadata());
  target.Send(PlainDirectory());
  SendTimeline(target);
  target.Serve();
  target.Send(SampleMetadata());
  target.Send(TimelineMessages{{Label{77, "later"}}});
  target.Check();
}

void ReplaceDirectory(HostWalkBuilder& walk) {
  TargetSteps target = walk.ConnectPlain();
  target.Serve(2);
  target.Send(OtherDirectory());
  target.Check();
  // A probe shows that it has caught up, and the next judges what it has selected since.
  target.Do(ProbeStep{});
  for (int i = 0; i < kEmptyDirectories; ++i) {
    target.Send(CounterDirectory{});
    walk.Pause(150ms);
  }
  target.Do(ProbeStep{});
}

void SendEveryKindOfCapture(HostWalkBuilder& walk) {
  TargetSteps target = walk.Connect(ByteOrder::kLittle, {.seed = 8});  // It spreads its samples.
  target.Greet();
  target.Send(RichDirectory());
  ServeStep& serve = target.Serve(3).serve();
  serve.jobs = true;
  serve.patience = 1s;
  target.Check();
}

void PlayInPieces(HostWalkBuilder& walk,
                  const std::function<std::vector<std::size_t>(std::size_t)>& cuts,
                  Duration pause) {
  const std::size_t first = walk.steps().size();
  Play(walk, {});
  for (Step& step : std::span(walk.steps()).subspan(first)) {
    step.set_cuts(cuts(step.Is<SendStep>() ? step.bytes().size() : 16));
    if (step.Is<SendStep>()) step.send().pause = pause;
  }
}

void Split(HostWalkBuilder& walk) {
  PlayInPieces(
      walk,
      [](std::size_t size) {
        return std::vector<std::size_t>{4, kHeaderSize, size - 1};
      },
      20ms);
}

void SendByteByByte(HostWalkBuilder& walk) {
  PlayInPieces(
      walk, [](std::size_t size) { return EveryByte(1, std::min<std::size_t>(size, 24)); }, 0ms);
}

void Join(HostWalkBuilder& walk) {
  TargetSteps target = walk.Connect();
  target.Greet();
  target.Send(PlainDirectory());
  target.Send(StandardTimelineDirectory()).set_joined(true);
  target.Send(SampleTimeline(1000, 1)).set_joined(true);
  target.Serve(3).set_joined(true);
  // As many packets as one small read holds.
  for (Guid guid = 5000; guid < 5180; ++guid)
    target.Send(TimelineMessages{{Entity{guid}}}).set_joined(guid > 5000);
  target.Do(ProbeStep{.joined = true});
  target.Serve(3).set_joined(true);
}

void ConnectSeveral(HostWalkBuilder& walk, std::size_t count) {
  std::vector<TargetSteps> targets;
  // They all wait to be accepted at the same moment.
  targets.reserve(count);
  for (std::size_t i = 0; i < count; ++i) targets.push_back(walk.Connect());
  for (TargetSteps& target : targets) target.Greet();
  for (std::size_t i = 0; i < count; ++i)
    targets[i].Send(i % 2 == 0 ? PlainDirectory() : OtherDirectory());
  for (TargetSteps& target : targets) SendTimeline(target);
  for (TargetSteps& target : targets) target.Serve();
  for (TargetSteps& target : targets) target.Check();
}

Case ToldToCapture() {
  const auto write = [](HostWalkBuilder& walk) {
    TargetSteps present = walk.ConnectPlain();
    SendTimeline(present);
    TargetSteps without_counters = walk.Connect();
    without_counters.Greet();
    without_counters.Send(CounterDirectory{});
    SendTimeline(without_counters);
    for (int round = 0; round < 2; ++round) {
      // The order finds one target between its metadata and its directory.
      TargetSteps unready = walk.Connect();
      unready.Greet();
      walk.Tell(true, round == 0 ? 20ms : 50ms);
      unready.Send(PlainDirectory());
      unready.Serve();
      unready.Do(HangUpStep{});
      without_counters.Serve(0);
      present.Serve();
      TargetSteps future = walk.ConnectPlain();
      future.Serve();
      // Only the period changes, to one that is too long for 16 bits, or for 32 in nanoseconds.
      walk.Tell(true, round == 0 ? 200ms : 5s);
      future.Serve();
      present.Serve();
      walk.Tell(false);
      future.Serve();
      future.Do(HangUpStep{});
      TargetSteps idle = walk.ConnectPlain();
      present.Serve(0);
      present.Send(round == 0 ? RichDirectory() : PlainDirectory());
      walk.Pause(250ms);
      idle.Serve();
      present.Serve();
      without_counters.Serve(0);
    }
  };
  return {.id = "host-told-to-capture",
          .summary = "Tell the host to capture, and to stop.",
          .rules = {&kHostSelectsWhenTold},
          .usual_length = 1s,
          .script = HostWalkBuilder::ScriptOf(write, /*idle=*/true),
          .needs_adapter = true};
}

}  // namespace

Case HostWalk(std::string_view id, std::string_view summary, std::vector<const Rule*> rules,
              std::function<void(HostWalkBuilder&)> write, Duration length) {
  return {.id = id,
          .summary = summary,
          .rules = std::move(rules),
          .usual_length = length,
          .script = HostWalkBuilder::ScriptOf(std::move(write))};
}

std::vector<Case> HostSessionWalks() {
  return {
      HostWalk(
          "host-session", "Play an ordinary little-endian target.",
          {&kHostAcknowledges, &kHostAcknowledgesFirst, &kHostWellFormed, &kHostKnownCommands,
           &kHostDeclaredUids, &kHostUniqueUids, &kHostDirectories, &kHostTimeline, &kHostCaptures},
          Plays({})),
      HostWalk("host-big-endian", "Play a big-endian target.", {&kHostBigEndian},
               Plays({.order = ByteOrder::kBig})),
      HostWalk("host-metadata-order", "Send the metadata's parts in another order.",
               {&kHostMetadataOrder}, Plays(ReorderedMetadata())),
      HostWalk("host-metadata-repeated", "Repeat the metadata.", {&kHostRepeatedMetadata},
               RepeatMetadata),
      HostWalk("host-newer-minor", "Send higher minor versions.", {&kHostNewerMinor},
               Plays(NewerMinor())),
      HostWalk("host-unknown-entries", "List unknown types in the version table.",
               {&kHostTableEntries}, Plays(UnknownEntries())),
      HostWalk("host-unlisted-packets", "Send packets that the version table does not list.",
               {&kHostTableEntries}, Plays(UnlistedPackets())),
      HostWalk("host-directory-empty", "Declare no counters.", {&kHostDirectories},
               Plays({.directory = {}})),
      HostWalk(
          "host-directory-large", "Declare 2,000 counters.", {&kHostDirectories},
          [](HostWalkBuilder& walk) { Play(walk, {.directory = LargeDirectory()}); }, 3s),
      HostWalk("host-directory-devices", "Declare devices, sets and a counter on four cores.",
               {&kHostDirectories, &kHostDeclaredUids, &kHostUniqueUids},
               Plays({.directory = RichDirectory()})),
      HostWalk("host-directory-order", "Send the directory's parts in another order.",
               {&kHostDirectories},
               Plays({.directory = RichDirectory(), .directory_layout = ShuffledRichLayout()})),
      HostWalk("host-directory-replaced", "Replace the counter directory.",
               {&kHostDirectories, &kHostDeclaredUids, &kHostSelectsAgain}, ReplaceDirectory),
      HostWalk("host-captures", "Send spread samples and per-job captures.", {&kHostCaptures},
               SendEveryKindOfCapture),
      HostWalk("host-wide-thread-ids", "Send thread ids of 8 bytes.", {&kHostTimeline},
               Plays({.thread_id_size = 8})),
      HostWalk("host-short-directory", "Send Arm NN's short timeline directory.",
               {&kHostShortDirectory}, Plays({.short_end = true})),
      HostWalk("host-split", "Send each packet in pieces.", {&kHostSplitPackets}, Split, 1s),
      HostWalk("host-byte-by-byte", "Send the start of each packet byte by byte.",
               {&kHostSplitPackets}, SendByteByByte, 1s),
      HostWalk("host-joined", "Send several packets in one write.", {&kHostJoinedPackets}, Join),
      HostWalk("host-several-targets", "Play four targets at once.", {&kHostSeveralTargets},
               [](HostWalkBuilder& walk) { ConnectSeveral(walk, 4); }),
  };
}

std::vector<Case> HostDecodingWalks() {
  return {
      ToldToCapture(),
      ReportedWalk("host-values", "Send periodic and per-job values.",
                   {&kHostDecodesValues, &kHostCaptures, &kHostSelectsWhenTold}, "values",
                   SendEveryKindOfCapture),
      ReportedWalk("host-records", "Send counter records of every kind.", {&kHostDecodesDirectory},
                   "directory", Plays({.directory = RichDirectory()})),
      ReportedWalk("host-messages", "Send timeline messages of every kind.",
                   {&kHostDecodesTimeline}, "timeline", Plays({})),
  };
}

}  // namespace pipecheck::conformance
