// Targets that mishandle a selection.

#include <algorithm>

#include "conformance/mutants/test_peers.h"

namespace pipecheck::conformance::mutants {
namespace {

// Echoes a selection that `test` picks as a stop, and carries on.
void OnlyPretendToStop(TestTarget& t, const Peer::Test<PeriodicSelection>& test) {
  t.Ignore<PeriodicSelection>([&t, test](PeriodicSelection& asked) {
    if (!t.session().acknowledged || !test(asked)) return false;
    t.Send(PeriodicSelection{});
    return true;
  });
}

}  // namespace

TestPeers SelectionMutants() {
  using namespace rules;
  return {
      {"PadsItsEchoByAByte",
       {&kEchoLength},
       [](TestTarget& t) { t.Lay(PacketType::kPeriodicSelection, {.trailing = 1}); }},
      {"NeverEchoes",
       {&kSelectionIsEchoed},
       [](TestTarget& t) { t.Withhold<PeriodicSelection>(); }},
      {"DoesNotEchoAStop",
       {&kSelectionIsEchoed},
       [](TestTarget& t) {
         t.Withhold<PeriodicSelection>([](auto& echo) { return echo.Stops(); });
       }},
      {"TakesUidZeroForNone",
       {&kEchoMatches},
       [](TestTarget& t) {
         t.Before<PeriodicSelection>([](auto& asked) { std::erase(asked.uids, 0); });
       }},
      {"EchoesThePeriodInMilliseconds",
       {&kEchoMatches},
       [](TestTarget& t) { t.Edit<PeriodicSelection>([](auto& echo) { echo.period /= 1000; }); }},
      {"AddsToItsSelection",
       {&kEchoMatches},
       [](TestTarget& t) {
         t.Before<PeriodicSelection>([&t](auto& asked) {
           if (t.Tidy(asked.uids).empty()) return;
           asked.uids.insert(asked.uids.end(), t.selection.uids.begin(), t.selection.uids.end());
         });
       }},
      {"KeepsUnknownUids",
       {&kEchoDropsUnknown},
       [](TestTarget& t) {
         t.tidy_selection = [](auto& uids) {
           std::ranges::sort(uids);
           uids.erase(std::unique(uids.begin(), uids.end()), uids.end());
           uids.resize(std::min<std::size_t>(uids.size(), 1000));
         };
       }},
      {"KeepsRepeatedUids",
       {&kEchoDropsRepeated, &kMaxDataLength},
       [](TestTarget& t) {
         t.tidy_selection = [&t](auto& uids) {
           std::erase_if(uids, [&](Uid uid) { return t.directory.Find(uid) == nullptr; });
         };
       }},
      {"GoesOnAfterAnEmptyBody",
       {&kStops},
       [](TestTarget& t) { OnlyPretendToStop(t, [](auto& asked) { return asked.empty; }); }},
      {"GoesOnWithNoValidUid",
       {&kStops},
       [](TestTarget& t) {
         OnlyPretendToStop(
             t, [&t](auto& asked) { return !asked.uids.empty() && t.Tidy(asked.uids).empty(); });
       }},
      {"RaisesPeriodZeroToItsMinimum",
       {&kStops},
       [](TestTarget& t) {
         t.Before<PeriodicSelection>(
             [](auto& asked) { asked.period = std::max(asked.period, 1us); });
       }},
      {"SendsEmptyCapturesWithNoUid",
       {&kStops},
       [](TestTarget& t) {
         t.on_step = [&t] {
           if (!t.selection.uids.empty() || t.selection.period == 0us || t.Now() < t.next_capture)
             return;
           t.next_capture += t.selection.period;
           t.Capture();
         };
       }},
      {"WaitsOutThePeriodOnAStop",
       {&kAnswersPromptly},
       [](TestTarget& t) {
         t.Before<PeriodicSelection>([&t](auto& asked) {
           if (asked.Stops() && !t.selection.Stops()) t.deaf_until = t.next_capture;
         });
       }},
      {"WaitsOutThePeriodOnANewSelection",
       {&kAnswersPromptly},
       [](TestTarget& t) {
         const auto due = std::make_shared<TimePoint>();
         t.Before<PeriodicSelection>([&t, due](auto&) { *due = t.next_capture; });
         t.After<PeriodicSelection>(
             [&t, due](auto&) { t.next_capture = std::max(t.next_capture, *due); });
       }},
      {"KeepsTheBeatOfItsPeriod",
       {&kAnswersPromptly},
       [](TestTarget& t) {
         // When its first sample is due depends on where its clock happens to stand.
         const auto due = std::make_shared<std::optional<TimePoint>>();
         t.Before<PeriodicSelection>([&t, due](auto&) {
           *due = t.selection.Stops() ? std::nullopt : std::optional(t.next_capture);
         });
         t.After<PeriodicSelection>([&t, due](auto&) {
           t.next_capture = due->value_or(t.Now() + std::min<Duration>(t.selection.period, 200ms));
         });
       }},
      {"HasNoMinimumPeriod",
       {&kPeriodMinimum, &kCaptureRate},
       [](TestTarget& t) { t.minimum_period = 1us; }},
      {"IsStarvedByATinyPeriod",
       {&kTinyPeriodSurvived},
       [](TestTarget& t) {
         t.After<PeriodicSelection>([&t](auto& asked) {
           if (!asked.Stops() && asked.period < 100us) t.deaf_until = TimePoint::max();
         });
       }},
      {"AbortsOnAShortSelection",
       {&kMalformedSurvived},
       [](TestTarget& t) {
         t.CrashOn<RawPacket>([](auto& raw) { return IsKnown(raw.type) && raw.body.size() < 4; });
       }},
      {"HangsOnHalfAUid",
       {&kMalformedSurvived},
       [](TestTarget& t) {
         t.Before<RawPacket>([&t](auto& raw) {
           if (IsKnown(raw.type) && raw.body.size() > 6) t.deaf_until = TimePoint::max();
         });
       }},
      {"OverflowsOnALongSelection",
       {&kMalformedSurvived},
       [](TestTarget& t) {
         t.CrashOn<PeriodicSelection>([](auto& asked) { return asked.uids.size() > 2046; });
       }},
      {"OverflowsOnCopiesOfAUid",
       {&kMalformedSurvived},
       [](TestTarget& t) {
         t.CrashOn<PeriodicSelection>([](auto& asked) {
           return !asked.uids.empty() && std::ranges::count(asked.uids, asked.uids[0]) > 680;
         });
       }},
      {"ListsJobsAndIgnoresThem", {&kJobEchoed}, [](TestTarget& t) { t.Ignore<JobSelection>(); }},
      {"EchoesHalfAnObjectId",
       {&kJobEchoMatches},
       [](TestTarget& t) {
         t.Edit<JobSelection>([](auto& echo) { echo.object_id &= UINT32_MAX; });
       }},
  };
}

}  // namespace pipecheck::conformance::mutants
