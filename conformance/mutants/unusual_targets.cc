// Correct targets, one for each freedom that the protocol leaves them.

#include <algorithm>

#include "conformance/mutants/test_peers.h"

namespace pipecheck::conformance::mutants {
namespace {

void RepeatMetadata(TestTarget& t, Duration interval) {
  t.Edit<Metadata>([&t, interval](auto&) {
    if (!t.session().acknowledged) t.Later(interval, [&t] { t.Send(t.metadata); });
  });
}

// Declares the well-known labels and the structure only after the first inferences.
void DeclareLate(TestTarget& t) {
  t.Withhold<TimelineMessages>([&t, releasing = false](TimelineMessages& packet) mutable {
    if (releasing || (packet != t.timeline.WellKnown() && packet != t.timeline.Structure()))
      return false;
    t.Later(60ms, [&t, &releasing, packet] {
      releasing = true;
      t.Send(packet);
      releasing = false;
    });
    return true;
  });
}

}  // namespace

TestPeers UnusualTargets() {
  using enum PacketType;
  return {
      {"LivesInATimeNamespace",
       {},
       [](TestTarget& t) {
         constexpr std::uint64_t kAhead = 7 * 86'400'000'000'000;
         t.Edit<PeriodicCapture>([](auto& capture) { capture.timestamp += kAhead; });
         t.Edit<JobCapture>([](auto& capture) { capture.timestamp += kAhead; });
         EditMessages<Event>(t, [](auto& event) { event.timestamp += kAhead; });
       }},
      {"LeaksInItsOwnWork",
       {},
       [](TestTarget& t) {
         t.on_turn = [&t] {
           t.world().Allocate(64 << 10);
           t.world().Spin();
         };
       }},
      {"PlainTarget", {}, [](TestTarget&) {}},
      {"IsBigEndian", {}, [](TestTarget& t) { t.order = ByteOrder::kBig; }},
      {"HasWideThreadIds", {}, [](TestTarget& t) { t.timeline_directory.thread_id_size = 8; }},
      {"EchoesInReverse",
       {},
       [](TestTarget& t) {
         t.Edit<PeriodicSelection>([](auto& echo) { std::ranges::reverse(echo.uids); });
       }},
      {"HasAMinimumOfASecond", {}, [](TestTarget& t) { t.minimum_period = 1s; }},
      {"SpreadsASample",
       {},
       [](TestTarget& t) {
         t.Withhold<PeriodicCapture>([&t](auto& capture) {
           if (capture.values.size() == 1) return false;
           for (const CounterValue& pair : capture.values)
             t.Send(PeriodicCapture{capture.timestamp, {pair}});
           return true;
         });
       }},
      {"CapturesOnceMoreAfterAnEcho",
       {},
       [](TestTarget& t) {
         t.Before<PeriodicSelection>([&t, sampled = TimePoint()](auto&) mutable {
           if (t.selection.Stops() || std::exchange(sampled, t.Now()) == t.Now()) return;
           t.Later(0ms,
                   [&t, last = PeriodicCapture{t.Timestamp(), t.Sample({t.selection.uids[0]})}] {
                     t.Send(last);
                   });
         });
       }},
      {"StartsWithItsTimelineOff", {}, [](TestTarget& t) { t.starts_with_timeline = false; }},
      {"HasNoTimeline",
       {},
       [](TestTarget& t) {
         t.Unlist({kTimelineDirectory, kTimelineMessages, kActivateTimeline, kDeactivateTimeline});
       }},
      {"HasNoCounters",
       {},
       [](TestTarget& t) {
         t.directory = {};
         t.Lay(kCounterDirectory, {.empty_at_zero = true});
       }},
      {"HasOneCounterWithTheHighestUid",
       {},
       [](TestTarget& t) {
         t.directory = {
             .categories = {{"C", {{.first_uid = 65535, .last_uid = 65535, .name = "N"}}}}};
       }},
      {"RepeatsItsMetadata", {}, [](TestTarget& t) { RepeatMetadata(t, 50ms); }},
      {"Reconnects", {}, [](TestTarget& t) { t.reconnects = true; }},
      {"GivesUpUnacknowledged",
       {},
       [](TestTarget& t) {
         t.on_step = [&t] {
           if (!t.session().acknowledged && t.Age() > 3s) t.HangUp();
         };
       }},
      {"HangsUpOnAMalformedCommand",
       {},
       [](TestTarget& t) { t.HangUpOn<RawPacket>([](auto& raw) { return IsKnown(raw.type); }); }},
      {"HangsUpOnALongCommand",
       {},
       [](TestTarget& t) {
         t.HangUpOn<PeriodicSelection>([](auto& asked) { return asked.uids.size() > 2046; });
       }},
      {"ReordersItsParts",
       {},
       [](TestTarget& t) {
         t.Lay(kMetadata,
               {.parts = {{"versions"}, {"process_name", 4}, {"info", 3}}, .trailing = 5});
         t.Lay(kCounterDirectory,
               {.parts = {{"categories", 8}, {"sets"}, {"devices"}}, .trailing = 4});
       }},
      {"IsOfANewerMinorVersion",
       {},
       [](TestTarget& t) {
         t.metadata.version = MakeVersion(1, 3, 1);
         t.metadata.versions.push_back({MakePacketType(0x2a, 1), MakeVersion(4, 0, 0)});
       }},
      {"RenumbersItsDeclarations",
       {},
       [](TestTarget& t) {
         for (Declaration& declaration : t.timeline_directory.declarations)
           declaration.id = 40 - declaration.id;
         t.timeline_directory.declarations.push_back(
             {0, "declareHeat", "Heat", "@I", "time,level"});
       }},
      {"DeclaresAfterItRefers", {}, DeclareLate},
      {"DeclaresItsStructureAgainAndAgain",
       {},
       [](TestTarget& t) {
         t.Edit<TimelineMessages>([&t](auto& packet) {
           const auto again = t.timeline.Structure().messages;
           if (t.world().adapter() == nullptr)
             packet.messages.insert(packet.messages.end(), again.begin(), again.end());
         });
       }},
      {"SendsEventsNewestFirst",
       {},
       [](TestTarget& t) {
         t.Edit<TimelineMessages>([](auto& packet) { std::ranges::reverse(packet.messages); });
       }},
      {"GivesChildrenNoAttribute",
       {},
       [](TestTarget& t) {
         EditMessages<Relationship>(t, [&t](auto& link) {
           if (link.attribute == t.timeline.LabelOf("child")) link.attribute = 0;
         });
       }},
      {"RunsAnInferenceEachSecond", {}, [](TestTarget& t) { t.inference_interval = 1s; }},
      {"FinishesItsInferenceWhenDeactivated",
       {},
       [](TestTarget& t) {
         t.Before<DeactivateTimeline>([&t](auto&) {
           if (t.timeline_on) t.Later(80ms, [&t] { t.Send(t.timeline.Inference(t.Timestamp())); });
         });
       }},
      {"ReadsCommandsFiveTimesASecond",
       {},
       [](TestTarget& t) {
         t.read_size = std::size_t{256} << 10;  // All that waits, or it could be a second behind.
         t.on_step = [&t] {
           if (t.Now() >= t.deaf_until) t.deaf_until = t.Now() + 200ms;
         };
       }},
      {"RestsAfterEachSelection",
       {},
       [](TestTarget& t) {
         t.After<PeriodicSelection>([&t](auto&) { t.deaf_until = t.Now() + 800ms; });
       }},
      {"RoundsItsPeriodUp",
       {},
       [](TestTarget& t) {
         t.Before<PeriodicSelection>([](auto& asked) {
           if (asked.period < 1h) asked.period = (asked.period + 15999us) / 16ms * 16ms;
         });
       }},
      {"WithdrawsACounter",
       {},
       [](TestTarget& t) {
         t.After<Acknowledgement>([&t](auto&) {
           t.Later(1500ms, [&t] {
             std::erase_if(t.directory.categories[0].counters,
                           [](auto& counter) { return counter.first_uid == 3; });
             std::erase(t.selection.uids, 3);
             std::erase(t.job.uids, 3);
             t.Send(t.directory);
           });
         });
       }},
      {"WorksInBursts",
       {},
       [](TestTarget& t) {
         t.on_step = [&t] { t.inference_interval = t.Age() % 5s < 1s ? 5ms : 4s; };
       }},
      {"WritesInOddPieces", {}, [](TestTarget& t) { t.write_size = 997; }},
  };
}

}  // namespace pipecheck::conformance::mutants
