// Targets with faulty captures.

#include "conformance/mutants/test_peers.h"

namespace pipecheck::conformance::mutants {
namespace {

void PadPairs(Bytes& bytes) {
  constexpr std::size_t kFirstPair = kHeaderSize + 8;
  for (std::size_t at = kFirstPair + 2; at < bytes.size(); at += 8) {
    bytes.insert(bytes.begin() + static_cast<std::ptrdiff_t>(at), 2, 0);
  }
  SetWord(bytes, 4, bytes.size() - kHeaderSize);
}

// Captures at `percent` of the echoed period.
void ScalePeriod(TestTarget& t, int percent) {
  t.Edit<PeriodicCapture>(
      [&t, percent](auto&) { t.next_capture = t.Now() + t.selection.period * percent / 100; });
}

}  // namespace

TestPeers CaptureMutants() {
  using namespace rules;
  using enum PacketType;
  return {
      {"RestartsItsPeriodOnEachRequest",
       {&kCaptureRate},
       [](TestTarget& t) {
         t.After<DirectoryRequest>([&t](auto&) { t.next_capture = t.Now() + t.selection.period; });
       }},
      {"TakesNoSampleWhileACommandIsUnfinished",
       {&kCaptureRate},
       [](TestTarget& t) {
         t.on_step = [&t] {
           if (!t.session().framer.partial().empty()) t.next_capture = t.Now() + 2ms;
         };
       }},
      {"PadsItsPairs",
       {&kCaptureLength},
       [](TestTarget& t) { t.Patch(kPeriodicCapture, PadPairs); },
       "padded"},
      {"CapturesUnderTheTimelinesHeader",
       {&kCaptureHeader},
       [](TestTarget& t) {
         t.Patch(kPeriodicCapture, [](Bytes& bytes) {
           SetWord(bytes, 0, static_cast<std::uint32_t>(kTimelineDirectory));
         });
       }},
      {"NeverCaptures", {&kCapturesFollow}, [](TestTarget& t) { t.Withhold<PeriodicCapture>(); }},
      {"SkipsTheSecondCore",
       {&kCapturesFollow},
       [](TestTarget& t) {
         t.Edit<PeriodicCapture>([](auto& capture) {
           std::erase_if(capture.values, [](auto& pair) { return pair.uid == 6; });
         });
       }},
      {"StopsItsCountersWithItsTimeline",
       {&kCapturesFollow},
       [](TestTarget& t) { t.After<DeactivateTimeline>([&t](auto&) { t.selection = {}; }); },
       "Then: Sent timeline deactivation"},
      {"KeepsOneSelectionForBothKinds",
       {&kCapturesFollow, &kOnlySelected, &kCaptureRate, &kStops},
       [](TestTarget& t) {
         t.After<JobSelection>([&t](auto&) { t.selection.uids = t.job.uids; });
       }},
      {"CapturesEveryCounter",
       {&kOnlySelected},
       [](TestTarget& t) {
         t.After<PeriodicSelection>([&t](auto&) {
           if (!t.selection.Stops()) t.selection.uids = t.directory.Uids();
         });
       }},
      {"RepeatsAValue",
       {&kUidOnce, &kEchoDropsRepeated},
       [](TestTarget& t) {
         t.Edit<PeriodicCapture>([](auto& capture) {
           if (!capture.values.empty()) capture.values.push_back(capture.values.front());
         });
       }},
      {"CapturesInMicroseconds",
       {&kCaptureClock},
       [](TestTarget& t) {
         t.Edit<PeriodicCapture>([](auto& capture) { capture.timestamp /= 1000; });
       },
       "in microseconds"},
      {"CapturesByTheAdjustedClock",
       {&kRawClock},
       [](TestTarget& t) {
         t.Edit<PeriodicCapture>(
             [&t](auto& capture) { capture.timestamp = t.Now().time_since_epoch().count(); });
       }},
      {"CapturesAQuarterSlow", {&kCaptureRate}, [](TestTarget& t) { ScalePeriod(t, 133); }},
      {"CapturesByTheWallClock",
       {&kCaptureClock},
       [](TestTarget& t) {
         t.Edit<PeriodicCapture>(
             [](auto& capture) { capture.timestamp += 1'700'000'000'000'000'000; });
       },
       "wall clock"},
      {"CapturesInTicks",
       {&kCaptureClock},
       [](TestTarget& t) {
         t.Edit<PeriodicCapture>([](auto& capture) { capture.timestamp *= 3; });
       }},
      {"SendsThePeriodAsTheTime",
       {&kCaptureClock},
       [](TestTarget& t) {
         t.Edit<PeriodicCapture>(
             [&t](auto& capture) { capture.timestamp = t.selection.period.count(); });
       },
       "period seems to be sent as the time"},
      {"ReadsItsClockOnce",
       {&kCaptureClock},
       [](TestTarget& t) {
         t.Edit<PeriodicCapture>(
             [time = t.Timestamp()](auto& capture) { capture.timestamp = time; });
       },
       "never changes"},
      {"SendsCapturesNewestFirst",
       {&kTimeOrder},
       [](TestTarget& t) {
         t.Edit<PeriodicCapture>([&t, count = 0](auto& capture) mutable {
           if (++count % 2 == 0) capture.timestamp -= Duration(t.selection.period).count() * 3 / 2;
         });
       }},
      {"SleepsMillisecondsForMicroseconds",
       {&kCapturesFollow},
       [](TestTarget& t) { ScalePeriod(t, 100'000); },
       "has had 1"},
      {"CapturesTwiceAsOften", {&kCaptureRate}, [](TestTarget& t) { ScalePeriod(t, 50); }},
      {"CapturesHalfAsOften", {&kCaptureRate}, [](TestTarget& t) { ScalePeriod(t, 200); }},
      {"KeepsThePeriodIn32BitsOfNanoseconds",
       {&kCaptureRate},
       [](TestTarget& t) {
         t.After<PeriodicSelection>([&t](auto&) {
           t.selection.period %= std::chrono::microseconds(UINT32_MAX / 1000);
           t.next_capture = t.Now() + t.selection.period;
         });
       }},
  };
}

}  // namespace pipecheck::conformance::mutants
