// A host is sent metadata of every valid shape, and some that it should refuse.

#include "conformance/cases/case_lists.h"
#include "conformance/cases/fake_target.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

void TargetIsBigEndian(Trial& trial) {
  const std::vector<const Rule*> commands{&kHostWellFormed, &kHostKnownCommands,
                                          &kHostAcknowledgesFirst, &kHostDeclaredUids};
  for (const Rule* rule : commands) trial.findings().Blame({rule}, kHostBigEndian);
  trial.Unless({&kHostBigEndian, PlayPlainSession, commands});
  PlayVariant(trial, kHostBigEndian, "Played a big-endian target.", {.order = ByteOrder::kBig});
}

void MetadataPartsAreReordered(Trial& trial) {
  PlayVariant(trial, kHostMetadataOrder,
              "Sent metadata with its table first and its strings reversed.",
              {.metadata_layout = {.parts = {{"versions"},
                                             {"process_name", 4},
                                             {"software_version"},
                                             {"hardware_version"},
                                             {"info", 3}}}});
}

void MetadataIsRepeated(Trial& trial) {
  const std::string doing = "Repeated the metadata, across the acknowledgement.";
  StakeVariant(trial, kHostRepeatedMetadata, doing);
  FakeTarget target(trial, trial.Start());
  target.Send(SampleMetadata());
  target.Send(SampleMetadata());
  target.AwaitAcknowledgement(kHostRepeatedMetadata);
  target.Send(SampleMetadata());
  target.PlaySession(&kHostRepeatedMetadata, doing);
}

void MinorVersionIsNewer(Trial& trial) {
  TargetPlan plan;
  plan.metadata.version = MakeVersion(1, 7, 3);
  for (PacketVersion& entry : plan.metadata.versions) entry.version = MakeVersion(1, 2, 9);
  PlayVariant(trial, kHostNewerMinor, "Sent the versions 1.7.3 and 1.2.9.", plan);
}

void TableHasUnknownEntries(Trial& trial) {
  TargetPlan plan;
  auto& table = plan.metadata.versions;
  table.insert(table.begin() + 1, {MakePacketType(0, 0x3f0)});
  table.push_back({MakePacketType(0x2a, 1)});
  PlayVariant(trial, kHostTableEntries, "Listed the unknown types 0/1008 and 42/1.", plan);
}

void TableIsThatOfAnOlderRelease(Trial& trial) {
  TargetPlan plan;
  std::erase_if(plan.metadata.versions, [](const PacketVersion& entry) {
    return entry.type > PacketType::kPeriodicSelection &&
           entry.type != PacketType::kTimelineDirectory;
  });
  PlayVariant(trial, kHostTableEntries, "Listed only 0/0 to 0/4 and 1/0, as Arm NN 20.05 does.",
              plan);
}

void IsRefused(Trial& trial, const Rule& rule, const char* doing, const Metadata& metadata) {
  trial.Unless({&kHostSurvivesMalformed, PlayPlainSession, {&kHostAcknowledges}});
  trial.Stake({&kHostSurvivesMalformed, nullptr}, doing);
  trial.findings().Excuse({&kHostWellFormed, &kHostKnownCommands, &kHostAcknowledgesFirst});
  FakeTarget target(trial, trial.Start());
  target.link().vital = false;
  target.Send(metadata);
  trial.WaitFor([&] { return target.acknowledged() || !target.link().open(); }, trial.Window(1s));
  trial.Check(rule, !target.acknowledged(),
              {"no acknowledgement", "It sent one.", target.link().last_write()});
  trial.Linger(trial.Window(200ms));
}

void MagicIsBad(Trial& trial) {
  Metadata metadata = SampleMetadata();
  metadata.magic ^= 0x0101;
  IsRefused(trial, kHostRefusesMagic, "Sent metadata with the magic 0x45495535.", metadata);
}

void MajorVersionIsNewer(Trial& trial) {
  Metadata metadata = SampleMetadata();
  metadata.version = MakeVersion(2, 0, 0);
  for (PacketVersion& entry : metadata.versions) entry.version = metadata.version;
  IsRefused(trial, kHostRefusesMajor, "Sent metadata of version 2.0.0.", metadata);
}

}  // namespace

std::vector<Case> HostHandshakeCases() {
  return {
      PlainCase(
          "host-session", "Play an ordinary little-endian target.",
          {&kHostAcknowledges, &kHostAcknowledgesFirst, &kHostWellFormed, &kHostKnownCommands,
           &kHostDeclaredUids, &kHostUniqueUids, &kHostDirectories, &kHostTimeline, &kHostCaptures},
          PlayPlainSession, 1s),
      PlainCase("host-big-endian", "Play a big-endian target.", {&kHostBigEndian},
                TargetIsBigEndian),
      PlainCase("host-metadata-order", "Send the metadata's parts in another order.",
                {&kHostMetadataOrder}, MetadataPartsAreReordered),
      PlainCase("host-metadata-repeated", "Repeat the metadata.", {&kHostRepeatedMetadata},
                MetadataIsRepeated),
      PlainCase("host-newer-minor", "Send higher minor versions.", {&kHostNewerMinor},
                MinorVersionIsNewer),
      PlainCase("host-unknown-entries", "List unknown types in the version table.",
                {&kHostTableEntries}, TableHasUnknownEntries),
      PlainCase("host-unlisted-packets", "Send packets that the version table does not list.",
                {&kHostTableEntries}, TableIsThatOfAnOlderRelease),
      HarmfulCase("host-bad-magic", "Send a wrong magic.", {&kHostRefusesMagic}, MagicIsBad),
      HarmfulCase("host-newer-major", "Send major version 2.", {&kHostRefusesMajor},
                  MajorVersionIsNewer),
  };
}

}  // namespace pipecheck::conformance
