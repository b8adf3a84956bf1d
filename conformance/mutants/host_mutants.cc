// Broken hosts.

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

#include "conformance/mutants/test_peers.h"

namespace pipecheck::conformance::mutants {
namespace {

// Calls `edit` for the lines of one kind that the host reports.
void OnEvent(TestHost& h, const char* kind, const Peer::Hook<Json>& edit) {
  h.on_line = [kind, edit](Json& line) {
    if (line.value("event", "") == kind) edit(line);
  };
}

// Takes a target whose metadata has this defect.
void Overlook(TestHost& h, DefectKind kind) {
  h.Ignore<Metadata>(
      [&h, kind](auto&) { return h.Met(kind) && (h.Send(Acknowledgement{}), true); });
}

TestPeers CommandMutants() {
  using namespace rules;
  return {
      {"PadsItsSelectionByAByte",
       {&kHostWellFormed},
       [](TestHost& h) { h.Lay(PacketType::kPeriodicSelection, {.trailing = 1}); }},
      {"CountsTheHeaderInItsAcknowledgement",
       {&kHostWellFormed},
       [](TestHost& h) {
         h.Patch(PacketType::kAcknowledgement, [](Bytes& bytes) { AddToWord(bytes, 4, 8); });
       }},
      {"SendsACommandOfItsOwn",
       {&kHostKnownCommands},
       [](TestHost& h) {
         h.After<CounterDirectory>([&h](auto&) {
           if (h.session().acknowledged) h.Send(RawPacket{MakePacketType(0, 99)});
         });
       }},
      {"AsksBeforeItAcknowledges",
       {&kHostAcknowledgesFirst},
       [](TestHost& h) { h.Edit<Acknowledgement>([&h](auto&) { h.Send(DirectoryRequest{}); }); }},
      {"SelectsAnUndeclaredUid",
       {&kHostDeclaredUids},
       [](TestHost& h) {
         h.Edit<PeriodicSelection>([](auto& selection) {
           if (!selection.empty && std::ranges::count(selection.uids, 7777) == 0)
             selection.uids.push_back(7777);
         });
       }},
      {"SelectsFromEveryDirectorySoFar",
       {&kHostDeclaredUids},
       [](TestHost& h) {
         h.Edit<PeriodicSelection>(
             [&h, seen = std::map<TimePoint, std::set<Uid>>{}](auto& selection) mutable {
               if (selection.empty || h.world().adapter() != nullptr) return;
               std::set<Uid>& uids = seen[h.session().opened];
               uids.insert(selection.uids.begin(), selection.uids.end());
               selection.uids.assign(uids.begin(), uids.end());
             });
       }},
      {"SelectsAUidTwice",
       {&kHostUniqueUids},
       [](TestHost& h) {
         h.Edit<PeriodicSelection>([](auto& selection) {
           if (!selection.uids.empty()) selection.uids.push_back(selection.uids.front());
         });
       }},
  };
}

TestPeers MetadataMutants() {
  using namespace rules;
  return {
      {"NeverAcknowledges", {&kHostAcknowledges}, [](TestHost& h) { h.Ignore<Metadata>(); }},
      {"RefusesBigEndian",
       {&kHostBigEndian},
       [](TestHost& h) {
         h.on_frame = [&h](Frame& frame) {
           if (frame.order == ByteOrder::kBig) h.HangUp();
         };
       }},
      {"AnswersInItsOwnByteOrder",
       {&kHostBigEndian},
       [](TestHost& h) {
         h.Before<Metadata>([&h](auto&) { h.session().encoder = Encoder(ByteOrder::kLittle); });
       }},
      {"ExpectsTheInfoFirst",
       {&kHostMetadataOrder},
       [](TestHost& h) {
         h.on_frame = [&h](Frame& frame) {
           if (frame.type != PacketType::kMetadata || frame.body.size() < 40) return;
           if (Load<std::uint32_t>(&frame.body[16], frame.order) != 40) h.HangUp();
         };
       }},
      {"RefusesRepeatedMetadata",
       {&kHostRepeatedMetadata},
       [](TestHost& h) { h.HangUpOn<Metadata>([&h](auto&) { return h.session().acknowledged; }); }},
      {"DemandsTheExactVersion",
       {&kHostNewerMinor},
       [](TestHost& h) {
         h.HangUpOn<Metadata>([](auto& metadata) { return metadata.version != kVersion1; });
       }},
      {"RefusesUnknownEntries",
       {&kHostTableEntries},
       [](TestHost& h) {
         h.HangUpOn<Metadata>([](auto& metadata) {
           return !std::ranges::all_of(metadata.versions, IsKnown, &PacketVersion::type);
         });
       }},
      {"DemandsAFullTable",
       {&kHostTableEntries},
       [](TestHost& h) {
         h.HangUpOn<Metadata>(
             [](auto& metadata) { return !metadata.Lists(PacketType::kTimelineMessages); });
       }},
      {"AcceptsAnyMagic",
       {&kHostRefusesMagic},
       [](TestHost& h) { Overlook(h, DefectKind::kBadMagic); }},
      {"AcceptsAnyVersion",
       {&kHostRefusesMajor},
       [](TestHost& h) { Overlook(h, DefectKind::kMajorVersion); }},
  };
}

TestPeers TrafficMutants() {
  using namespace rules;
  return {
      {"RefusesAnEmptyDirectory",
       {&kHostDirectories},
       [](TestHost& h) {
         h.HangUpOn<CounterDirectory>([](auto& directory) { return directory.categories.empty(); });
       }},
      {"RefusesALargeDirectory",
       {&kHostDirectories, &kHostLargePackets},
       [](TestHost& h) {
         h.HangUpOn<CounterDirectory>(
             [](auto& directory) { return directory.Uids().size() > 1000; });
       }},
      {"RefusesASecondDirectory",
       {&kHostDirectories, &kHostLargePackets},
       [](TestHost& h) {
         h.HangUpOn<CounterDirectory>(
             [&h](auto&) { return !h.session().directory.categories.empty(); });
       }},
      {"ExpectsTheDevicesFirst",
       {&kHostDirectories},
       [](TestHost& h) {
         h.on_frame = [&h](Frame& frame) {
           if (frame.type != PacketType::kCounterDirectory || frame.body.size() < 24) return;
           if (Load<std::uint32_t>(&frame.body[4], frame.order) != 24) h.HangUp();
         };
       }},
      {"RefusesJobCaptures", {&kHostCaptures}, [](TestHost& h) { h.HangUpOn<JobCapture>(); }},
      {"RefusesWideThreadIds",
       {&kHostTimeline},
       [](TestHost& h) {
         h.HangUpOn<TimelineDirectory>(
             [](auto& directory) { return directory.thread_id_size == 8; });
       }},
      {"RefusesTheShortDirectory",
       {&kHostShortDirectory},
       [](TestHost& h) {
         h.HangUpOn<TimelineDirectory>([&h](auto&) { return h.Met(DefectKind::kShortDirectory); });
       }},
      {"LosesTheTimelineAfterAShortDirectory",
       {&kHostShortDirectory},
       [](TestHost& h) {
         h.Before<TimelineDirectory>([&h](auto&) {
           if (h.Met(DefectKind::kShortDirectory))
             h.on_line = [](Json& line) { line.erase("guid"); };
         });
       }},
      {"ExpectsAHeaderInOneRead",
       {&kHostSplitPackets},
       [](TestHost& h) {
         h.on_partial = [&h](ByteView part) {
           if (part.size() < kHeaderSize) h.HangUp();
         };
       }},
      {"HandlesOnePacketOfEachRead",
       {&kHostJoinedPackets},
       [](TestHost& h) {
         h.on_read = [&h](ByteView& bytes) {
           if (bytes.size() < kHeaderSize || !h.session().framer.partial().empty()) return;
           const auto length = Load<std::uint32_t>(&bytes[4], h.session().encoder.order());
           bytes = bytes.first(std::min(bytes.size(), kHeaderSize + length));
         };
       }},
      {"KeepsOneDirectoryForAllTargets",
       {&kHostSeveralTargets},
       [](TestHost& h) {
         h.After<CounterDirectory>([&h](auto& directory) {
           for (Session& each : h.sessions()) each.directory = directory;
         });
       }},
      {"ServesOneTargetAtATime",
       {&kHostSeveralTargets},
       [](TestHost& h) { h.accepts = [&h] { return h.sessions().empty(); }; }},
      {"HangsUpOnAQuietTarget",
       {&kHostKeepsSession},
       [](TestHost& h) {
         h.on_step = [&h] {
           if (h.Now() > h.session().last_read + 7s) h.HangUp();
         };
       }},
      {"SelectsOnlyOnce",
       {&kHostSelectsAgain},
       [](TestHost& h) {
         h.Ignore<CounterDirectory>([&h](auto&) {
           return h.world().adapter() == nullptr && !h.session().directory.categories.empty();
         });
       }},
  };
}

TestPeers CrowdMutants() {
  using namespace rules;
  return {
      {"IsSpoiledByAnEarlierTarget",
       {&kHostTargetsInTurn},
       [](TestHost& h) {
         auto left_big = std::make_shared<bool>(false);
         h.on_hang_up = [&h, left_big](bool) {
           *left_big = h.session().encoder.order() == ByteOrder::kBig &&
                       h.session().directory.categories.size() > 1;
         };
         h.HangUpOn<CounterDirectory>([left_big](auto&) { return *left_big; });
       }},
      {"RunsOutOfSessionNumbers",
       {&kHostTargetsInTurn},
       [](TestHost& h) {
         h.CrashOn<Metadata>([count = 0](auto&) mutable { return ++count > 1024; });
       }},
      {"LeaksADescriptorForACutPacket",
       {&kHostFreesSessions},
       [](TestHost& h) {
         h.on_hang_up = [&h](bool) {
           if (!h.session().framer.partial().empty()) h.world().LeakDescriptor();
         };
       },
       "open descriptors grew"},
      {"NeverJoinsItsThreads",
       {&kHostSteadyMemory},
       [](TestHost& h) { h.on_hang_up = [&h](bool) { h.world().Allocate(8 << 20); }; }},
      {"ServesEightTargets",
       {&kHostManyTargets},
       [](TestHost& h) { h.HangUpOn<Metadata>([&h](auto&) { return h.sessions().size() > 8; }); },
       "It served 8."},
      {"CrashesAtItsLimitOfTargets",
       {&kHostCleanLimits},
       [](TestHost& h) { h.CrashOn<Metadata>([&h](auto&) { return h.sessions().size() > 64; }); }},
      {"RefusesAMebibyte",
       {&kHostLargePackets},
       [](TestHost& h) {
         h.on_partial = [&h](ByteView part) {
           if (part.size() > 1 << 20) h.HangUp();
         };
       }},
  };
}

TestPeers SurvivalMutants() {
  using namespace rules;
  return {
      {"CrashesOnABadString",
       {&kHostSurvivesMalformed},
       [](TestHost& h) {
         h.CrashOn<RawPacket>([&h](auto&) { return h.Met(DefectKind::kBadString); });
       }},
      {"CrashesOnAnUndeclaredMessage",
       {&kHostSurvivesMalformed},
       [](TestHost& h) {
         h.CrashOn<RawPacket>([&h](auto&) { return h.Met(DefectKind::kUndeclaredMessage); });
       }},
      {"CrashesOnACutPacket",
       {&kHostSurvivesCutOff},
       [](TestHost& h) {
         h.on_hang_up = [&h](bool) { Peer::CrashIf(!h.session().framer.partial().empty()); };
       }},
      {"RefusesOneTargetAfterACutHeader",
       {&kHostSurvivesCutOff},
       [](TestHost& h) {
         auto left_over = std::make_shared<bool>(false);
         h.on_hang_up = [&h, left_over](bool) {
           *left_over = *left_over || h.session().framer.partial().size() == 7;
         };
         h.HangUpOn<Metadata>([left_over](auto&) { return std::exchange(*left_over, false); });
       }},
      {"ExitsWhenCommandsGoUnread",
       {&kHostSurvivesHangUp},
       [](TestHost& h) { h.on_hang_up = Peer::CrashIf; }},
      {"WaitsForASilentTarget",
       {&kHostSurvivesSilent},
       [](TestHost& h) {
         h.accepts = [&h] { return std::ranges::all_of(h.sessions(), &Session::acknowledged); };
       }},
      {"BlocksInAWrite",
       {&kHostSurvivesStall},
       [](TestHost& h) {
         h.on_step = [&h] {
           if (h.Now() > h.session().last_flushed + 100ms) h.deaf_until = h.Now() + 5ms;
         };
       }},
      {"DrainsOneTargetAtATime",
       {&kHostSurvivesFlood},
       [](TestHost& h) {
         // It takes no other target until this one's packets pause.
         struct Flood {
           TimePoint first, last, turn;
           bool paused = true;
         };
         const auto flood = std::make_shared<Flood>();
         h.After<TimelineMessages>([&h, flood](auto& packet) {
           if (!packet.messages.empty()) return;
           if (std::exchange(flood->paused, false)) flood->first = h.Now();
           flood->last = h.Now();
         });
         h.accepts = [&h, flood] { return flood->paused || h.Now() < flood->first + 50ms; };
         h.on_turn = [&h, flood, usual = h.read_size] {
           // Only a turn that read nothing shows a pause: a wait for a processor is none.
           flood->paused = std::exchange(flood->turn, h.Now()) > flood->last + 10ms;
           // The flood comes as fast as it is read, and each packet of it takes real time.
           h.read_size = h.accepts() ? usual : 256;
         };
       }},
      {"StopsAcceptingAtItsLimit",
       {&kHostSurvivesNoDescriptors},
       [](TestHost& h) {
         h.on_turn = [&h] {
           if (h.world().OutOfDescriptors()) h.accepts = [] { return false; };
         };
       }},
      {"HangsUpOnATrailingSample",
       {&kHostCaptures, &kHostDirectories},
       [](TestHost& h) {
         h.HangUpOn<PeriodicCapture>([&h](auto& capture) {
           return std::ranges::any_of(capture.values, [&](auto value) {
             return h.session().directory.Find(value.uid) == nullptr;
           });
         });
       }},
      {"AllocatesWhatIsClaimed",
       {&kHostSurvivesGreedy},
       [](TestHost& h) { h.on_huge = [&h](auto length) { h.world().Allocate(length); }; },
       "It grew by"},
  };
}

TestPeers DecodingMutants() {
  using namespace rules;
  return {
      {"SelectsOnlyTheFirstCore",
       {&kHostSelectsWhenTold},
       [](TestHost& h) {
         h.Edit<PeriodicSelection>([&h](auto& selection) {
           std::erase_if(selection.uids, [&](Uid uid) {
             const CounterRecord* const counter = h.session().directory.Find(uid);
             return counter != nullptr && counter->first_uid != uid;
           });
         });
       }},
      {"NeverStops",
       {&kHostSelectsWhenTold},
       [](TestHost& h) {
         h.Withhold<PeriodicSelection>([](auto& selection) { return selection.empty; });
       }},
      {"PutsEveryValueOnCoreZero",
       {&kHostDecodesValues},
       [](TestHost& h) { OnEvent(h, "value", [](Json& line) { line["core"] = 0; }); }},
      {"ReadsValuesAsSigned",
       {&kHostDecodesValues},
       [](TestHost& h) {
         OnEvent(h, "value", [](Json& line) { line["value"] = line["value"].get<std::int32_t>(); });
       },
       "Its value is -"},
      {"DropsWhatPrecedesAnEcho",
       {&kHostDecodesValues},
       [](TestHost& h) {
         const auto echoed = std::make_shared<std::set<TimePoint>>();
         h.Before<PeriodicSelection>([&h, echoed](auto&) { echoed->insert(h.session().opened); });
         h.Ignore<PeriodicCapture>(
             [&h, echoed](auto&) { return !echoed->contains(h.session().opened); });
       }},
      {"DropsAJobsValuesIfASampleIsNewer",
       {&kHostDecodesValues},
       [](TestHost& h) {
         const auto latest = std::make_shared<std::map<TimePoint, std::uint64_t>>();
         h.Before<PeriodicCapture>(
             [&h, latest](auto& sample) { (*latest)[h.session().opened] = sample.timestamp; });
         h.Ignore<JobCapture>([&h, latest](auto& job) {
           return job.timestamp + 500 < (*latest)[h.session().opened];
         });
       }},
      {"KeepsItsUidsAfterAnEmptyDirectory",
       {&kHostDeclaredUids},
       [](TestHost& h) {
         h.Before<CounterDirectory>([&h](auto& directory) {
           if (directory.categories.empty()) directory = h.session().directory;
         });
       },
       "withdrawn"},
      {"ReadsAJobsTimeInItsOwnByteOrder",
       {&kHostDecodesValues},
       [](TestHost& h) {
         h.Before<JobCapture>([&h](auto& job) {
           if (h.session().encoder.order() == ByteOrder::kBig)
             job.timestamp = __builtin_bswap64(job.timestamp);
         });
       }},
      {"DeactivatesInItsOwnByteOrder",
       {&kHostBigEndian},
       [](TestHost& h) {
         h.Patch(PacketType::kDeactivateTimeline, [](Bytes& bytes) {
           bytes = Encoder(ByteOrder::kLittle).Encode(DeactivateTimeline{});
         });
       }},
      {"KnowsMessagesByTheirIds",
       {&kHostDecodesTimeline},
       [](TestHost& h) {
         const auto lost = std::make_shared<std::set<TimePoint>>();
         h.Before<TimelineDirectory>([&h, lost](auto& directory) {
           const auto label =
               std::ranges::find(directory.declarations, "declareLabel", &Declaration::name);
           if (label != directory.declarations.end() && label->id != 0)
             lost->insert(h.session().opened);
         });
         h.Ignore<TimelineMessages>(
             [&h, lost](auto&) { return lost->contains(h.session().opened); });
       }},
      {"SwapsDeviceAndSet",
       {&kHostDecodesDirectory},
       [](TestHost& h) {
         OnEvent(h, "counter", [](Json& line) { line["device"].swap(line["set"]); });
       }},
      {"ReadsMultipliersInItsOwnByteOrder",
       {&kHostDecodesDirectory},
       [](TestHost& h) {
         h.Before<CounterDirectory>([&h](auto& directory) {
           if (h.session().encoder.order() == ByteOrder::kLittle) return;
           for (CategoryRecord& category : directory.categories) {
             for (CounterRecord& counter : category.counters) {
               counter.multiplier = std::bit_cast<double>(
                   __builtin_bswap64(std::bit_cast<std::uint64_t>(counter.multiplier)));
             }
           }
         });
       }},
      {"ReadsGuidsInItsOwnByteOrder",
       {&kHostDecodesTimeline},
       [](TestHost& h) {
         OnEvent(h, "label", [&h](Json& line) {
           if (h.session().encoder.order() == ByteOrder::kBig)
             line["guid"] = __builtin_bswap64(line["guid"].get<std::uint64_t>());
         });
       }},
      {"KeepsHalfAThreadId",
       {&kHostDecodesTimeline},
       [](TestHost& h) {
         OnEvent(h, "event",
                 [](Json& line) { line["thread"] = line["thread"].get<std::uint32_t>(); });
       }},
  };
}

}  // namespace

TestPeers HostMutants() {
  return Joined({CommandMutants(), MetadataMutants(), TrafficMutants(), CrowdMutants(),
                 SurvivalMutants(), DecodingMutants()});
}

}  // namespace pipecheck::conformance::mutants
