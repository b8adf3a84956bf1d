// Targets whose packets are well formed, but not what they were told to send.

#include "conformance/mutants/test_peers.h"

namespace pipecheck::conformance::mutants {
namespace {

// Calls `edit` for the adapter's requests of one operation.
void OnRequest(TestTarget& t, const char* op, const Peer::Hook<Json>& edit) {
  t.on_request = [op, edit](Json& request) {
    if (request["op"] == op) edit(request);
  };
}

}  // namespace

TestPeers ValueMutants() {
  using namespace rules;
  return {
      {"GivesAllThreadsOneId",
       {&kThreadIds},
       [](TestTarget& t) { EditMessages<Event>(t, [](auto& event) { event.thread = 1; }); }},
      {"CannotSelectALateCounter",
       {&kEchoMatches},
       [](TestTarget& t) {
         const auto first = std::make_shared<std::vector<Uid>>();
         t.After<Acknowledgement>([&t, first](auto&) {
           if (first->empty()) *first = t.directory.Uids();
         });
         t.tidy_selection = [&t, first](std::vector<Uid>& uids) {
           uids = t.Tidy(uids);
           std::erase_if(uids, [&](Uid uid) { return std::ranges::count(*first, uid) == 0; });
         };
       }},
      {"DatesAJobByItsSelection",
       {&kCaptureClock},
       [](TestTarget& t) {
         const auto selected = std::make_shared<std::uint64_t>();
         t.After<JobSelection>([&t, selected](auto&) { *selected = t.Timestamp(); });
         t.Edit<JobCapture>([selected](auto& capture) { capture.timestamp = *selected; });
       }},
      {"CountsItsTimeInSamples",
       {&kCaptureClock},
       [](TestTarget& t) {
         t.inference_interval = 2ms;
         const auto time = std::make_shared<std::uint64_t>();
         t.Before<PeriodicSelection>([&t, time](auto&) { *time = t.Timestamp(); });
         t.on_step = [&t] {
           if (!t.session().unsent.empty()) t.next_capture = t.Now() + 1ms;
         };
         t.Edit<PeriodicCapture>([&t, time](auto& capture) {
           *time = std::min<std::uint64_t>(*time + Duration(t.selection.period).count(),
                                           capture.timestamp);
           capture.timestamp = *time;
         });
       },
       "was counted"},
      {"KeepsTheReplacedSelectionsPlaces",
       {&kEchoMatches},
       [](TestTarget& t) {
         const auto held = std::make_shared<std::vector<Uid>>();
         t.Before<PeriodicSelection>([&t, held](auto&) { *held = t.selection.uids; });
         t.tidy_selection = [&t, held](std::vector<Uid>& uids) {
           uids = t.Tidy(uids);
           std::erase_if(uids, [&](Uid uid) {
             const Uid set = t.directory.Find(uid)->set;
             if (set == 0) return false;
             const auto others = std::ranges::count_if(*held, [&](Uid other) {
               return other != uid && t.directory.Find(other)->set == set;
             });
             return others >= std::ranges::find(t.directory.sets, set, &SetRecord::uid)->count;
           });
         };
       }},
      {"DropsADeclarationWhenItIsFull",
       {&kReferencesResolve},
       [](TestTarget& t) {
         t.Withhold<TimelineMessages>([&t](auto& packet) {
           return t.Now() > t.session().last_flushed + 50ms &&
                  std::ranges::any_of(packet.messages, [](const TimelineMessage& message) {
                    const auto* const label = std::get_if<Label>(&message);
                    return label != nullptr && label->text.starts_with("Added to");
                  });
         });
       }},
      {"TakesJobZeroForNone",
       {&kValuesJob},
       [](TestTarget& t) {
         t.Withhold<JobCapture>([](auto& capture) { return capture.object_id == 0; });
       }},
      {"KeepsDescriptionsByName",
       {&kValuesDirectory},
       [](TestTarget& t) {
         OnRequest(t, "add_counter", [known = std::make_shared<Json>()](Json& request) {
           Json& first = (*known)[request["name"].get<std::string>()];
           if (first.is_null()) first = request["description"];
           request["description"] = first;
         });
       }},
      {"DropsItsUnits",
       {&kValuesDirectory},
       [](TestTarget& t) {
         OnRequest(t, "add_counter", [](Json& request) { request["units"] = ""; });
       }},
      {"KeepsItsMultiplierInAFloat",
       {&kValuesDirectory},
       [](TestTarget& t) {
         OnRequest(t, "add_counter", [](Json& request) {
           request["multiplier"] = request["multiplier"].get<float>();
         });
       }},
      {"SendsTotalsForDeltas",
       {&kValuesDelta},
       [](TestTarget& t) {
         t.Edit<PeriodicCapture>([&t](auto& capture) {
           for (const CounterValue& pair : capture.values) t.values[pair.uid] = pair.value;
         });
       },
       "totals"},
      {"AppliesTheMultiplierItself",
       {&kValuesDelta},
       [](TestTarget& t) {
         OnRequest(t, "count", [&t](Json& request) {
           const double multiplier = t.directory.categories.back().counters.back().multiplier;
           request["value"] =
               static_cast<std::uint32_t>(request["value"].get<double>() * multiplier);
         });
       }},
      {"ResetsAbsoluteCounters",
       {&kValuesAbsolute},
       [](TestTarget& t) {
         t.Edit<PeriodicCapture>([&t](auto&) {
           std::erase_if(t.values, [&](auto& entry) {
             const CounterRecord* const record = t.directory.Find(entry.first);
             return record != nullptr && record->counter_class == CounterClass::kAbsolute;
           });
         });
       },
       "reset like a delta"},
      {"SendsThePeakLevel",
       {&kValuesAbsolute},
       [](TestTarget& t) {
         const auto peak = std::make_shared<std::uint32_t>();
         OnRequest(t, "set", [peak](Json& request) {
           *peak = std::max<std::uint32_t>(*peak, request["value"]);
         });
         t.Edit<PeriodicCapture>([&t, peak](auto& capture) {
           for (CounterValue& pair : capture.values) {
             if (pair.uid >= 100 &&
                 t.directory.Find(pair.uid)->counter_class == CounterClass::kAbsolute)
               pair.value = std::max(pair.value, std::exchange(*peak, 0));
           }
         });
       }},
      {"DropsSamplesWithTheirDeltas",
       {&kValuesDelta},
       [](TestTarget& t) {
         t.on_step = [&t] {
           if (t.session().unsent.size() <= std::size_t{32} << 10) return;
           for (const Uid uid : t.selection.uids) {
             const CounterRecord* const counter = t.directory.Find(uid);
             if (counter != nullptr && counter->counter_class == CounterClass::kDelta)
               t.values[uid] = 0;
           }
         };
       }},
      {"CountsEverythingOnCoreZero",
       {&kValuesPerCore},
       [](TestTarget& t) { OnRequest(t, "count", [](Json& request) { request["core"] = 0; }); }},
      {"CapturesJobsWithoutTheirId",
       {&kValuesJob},
       [](TestTarget& t) { t.Edit<JobCapture>([](auto& capture) { capture.object_id = 0; }); }},
      {"NeverSendsABigDirectory",
       {&kBigDirectory},
       [](TestTarget& t) {
         t.Patch(PacketType::kCounterDirectory, [](Bytes& bytes) {
           if (bytes.size() > 4096) bytes.clear();
         });
       }},
      {"ThrowsOnABigCapture",
       {&kBigCapture},
       [](TestTarget& t) {
         t.Edit<PeriodicCapture>([](auto& capture) { Peer::CrashIf(capture.values.size() > 680); });
       }},
      {"CutsLongLabelsShort",
       {&kValuesLabel},
       [](TestTarget& t) {
         EditMessages<Label>(t, [](auto& label) { label.text = label.text.substr(0, 4000); });
       }},
      {"LoopsOnALongLabel",
       {&kValuesLabel},
       [](TestTarget& t) {
         OnRequest(t, "add_entity", [](Json& request) {
           if (request["name"].get<std::string>().size() > 4096) request.clear();
         });
       }},
      {"ThrowsOnABurst",
       {&kEventsAccounted},
       [](TestTarget& t) { t.on_step = [&t] { Peer::CrashIf(t.events_owed > 1000); }; }},
      {"LosesEventsUnreported",
       {&kEventsAccounted},
       [](TestTarget& t) {
         t.on_step = [&t] {
           if (t.Now() - t.session().last_flushed > 30ms) t.events_owed = 0;
         };
       }},
  };
}

}  // namespace pipecheck::conformance::mutants
