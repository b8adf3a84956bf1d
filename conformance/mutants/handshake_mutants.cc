// Targets with a faulty handshake or faulty metadata.

#include "conformance/mutants/test_peers.h"

namespace pipecheck::conformance::mutants {
namespace {

// Where words of the metadata stand in its packet.
constexpr std::size_t kInfoOffsetAt = kHeaderSize + 16;
constexpr std::size_t kTableOffsetAt = kHeaderSize + 32;

}  // namespace

TestPeers HandshakeMutants() {
  using namespace rules;
  using enum PacketType;
  return {
      {"RepeatsItsMetadataWithoutAPause",
       {&kMetadataPaced},
       [](TestTarget& t) {
         t.on_step = [&t] {
           if (!t.session().acknowledged) t.Send(t.metadata);
         };
       }},
      {"WaitsForTheHostToSpeak", {&kMetadataFirst}, [](TestTarget& t) { t.Withhold<Metadata>(); }},
      {"StartsWithItsDirectory",
       {&kMetadataFirst, &kSilentUntilAck},
       [](TestTarget& t) { t.Edit<Metadata>([&t](auto&) { t.Send(t.directory); }); }},
      {"SendsItsDirectoryUnacknowledged",
       {&kSilentUntilAck},
       [](TestTarget& t) {
         t.Edit<Metadata>([&t](auto&) {
           t.Later(1s, [&t] {
             if (!t.session().acknowledged) t.Send(t.directory);
           });
         });
       }},
      {"ObeysEarlyCommands",
       {&kSilentUntilAck},
       [](TestTarget& t) {
         t.Before<DirectoryRequest>([&t](auto&) {
           if (!t.session().acknowledged) t.Send(t.directory);
         });
       }},
      {"WaitsToBeAskedForItsDirectory",
       {&kDirectoryAfterAck},
       [](TestTarget& t) {
         t.Ignore<Acknowledgement>([&t](auto&) { return t.session().acknowledged = true; });
       }},
      {"HangsWhenAcknowledgedLate",
       {&kLateAck},
       [](TestTarget& t) {
         t.Ignore<Acknowledgement>(
             [&t](auto&) { return !t.session().acknowledged && t.Age() > 3s; });
       }},
      {"LosesItsStructureWhenAcknowledgedLate",
       {&kLateAckStructure},
       [](TestTarget& t) {
         t.Before<Acknowledgement>([&t](auto&) {
           if (t.Age() < 3s || t.session().acknowledged) return;
           t.Withhold<TimelineMessages>(
               [&t](auto& packet) { return t.timeline.IsStructure(packet); });
         });
       }},
      {"AnswersEachAcknowledgement",
       {&kSecondAck},
       [](TestTarget& t) {
         t.Before<Acknowledgement>([&t](auto&) {
           if (t.session().acknowledged) t.Send(t.directory);
         });
       }},
      {"StopsWhenAcknowledgedAgain",
       {&kSecondAck},
       [](TestTarget& t) { t.Before<Acknowledgement>([&t](auto&) { t.selection = {}; }); }},
      {"AbortsUnacknowledged",
       {&kNoAckSurvived},
       [](TestTarget& t) {
         t.on_step = [&t] { Peer::CrashIf(!t.session().acknowledged && t.Age() > 3s); };
       }},
      {"HasAnotherMagic", {&kMetadataMagic}, [](TestTarget& t) { t.metadata.magic += 1; }},
      {"IsOfVersionTwo",
       {&kMajorVersion},
       [](TestTarget& t) { t.metadata.version = MakeVersion(2, 0, 0); }},
      {"GivesItsPacketsThePlainVersionOne",
       {&kMajorVersion},
       [](TestTarget& t) {
         for (PacketVersion& entry : t.metadata.versions) entry.version = Version{1};
       }},
      {"CountsMetadataOffsetsFromThePool",
       {&kMetadataLayout},
       [](TestTarget& t) {
         t.Patch(kMetadata, [](Bytes& bytes) {
           for (std::size_t at = kInfoOffsetAt; at <= kTableOffsetAt; at += 4)
             AddToWord(bytes, at, -40);
         });
       },
       "count from the start of the body"},
      {"GivesAnEmptyStringOffsetZero",
       {&kEmptyStringOffset},
       [](TestTarget& t) { t.Lay(kMetadata, {.empty_at_zero = true}); }},
      {"HasAnEmptyVersionTable",
       {&kTableUsable},
       [](TestTarget& t) { t.metadata.versions.clear(); }},
      {"DoesNotListItsCaptures",
       {&kTableListsTraffic},
       [](TestTarget& t) { t.Unlist({kPeriodicCapture}); }},
  };
}

}  // namespace pipecheck::conformance::mutants
