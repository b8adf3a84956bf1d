// How often a target captures: ordinary, tiny and long periods.

#include "conformance/cases/case_lists.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;
using std::chrono::microseconds;

// A period that is three times as long as an answer may take.
std::vector<Uid> StartLongPeriod(WalkBuilder& walk) {
  std::vector<Uid> uids = walk.RequireUids(1);
  walk.Send(PeriodicSelection{3s, uids}, Wait::kReplies);
  walk.Pause(100ms, Wait::kNothing);
  return uids;
}

void StopLongPeriod(WalkBuilder& walk) {
  walk.Acknowledge();
  StartLongPeriod(walk);
  walk.Send(PeriodicSelection{.empty = true}, Wait::kReplies);
  // The stop has been echoed, but the target may still be waiting for the period to end.
  walk.Send(walk.Ping(), Wait::kReplies);
}

// A target may count periods from its last sample, so only the second is sure to have just begun.
void ReplaceLongPeriod(WalkBuilder& walk) {
  walk.Acknowledge();
  for (int round = 0; round < 2; ++round) walk.Send(walk.Selection(StartLongPeriod(walk)));
}

// Each is where a width, a sign or a change of unit goes wrong.
void TryShortPeriods(WalkBuilder& walk) {
  walk.Acknowledge();
  const std::vector<Uid> uids = walk.RequireUids(1);
  for (const int period : {255, 256, 999, 1000, 1001, 1900, 9999, 10'001, 12'900, 32'767, 32'768,
                           65'535, 65'536, 131'073}) {
    walk.Send(PeriodicSelection{microseconds(period), uids});
    if (period == 1000 || period == 1900 || period == 12'900) walk.Pause(400ms);
  }
}

// The periods ascend and none is stopped, so that no target has to wait one out.
void TryHugePeriods(WalkBuilder& walk) {
  walk.Acknowledge();
  const std::vector<Uid> uids = walk.RequireUids(1);
  for (const std::int64_t period :
       std::initializer_list<std::int64_t>{999'999, 1'000'000, 2'147'484, 4'295'000, 1 << 24,
                                           65'536'000, INT32_MAX, 1LL << 31, UINT32_MAX}) {
    walk.Send(PeriodicSelection{microseconds(period), uids}, Wait::kReplies);
    walk.Pause(100ms, Wait::kNothing);
  }
}

}  // namespace

std::vector<Case> PeriodWalks() {
  return {
      ScenarioWalk("period-rate"),
      ScenarioWalk("period-tiny"),
      HarmfulWalk(
          "period-boundaries",
          "Select periods from 255 microseconds to 131 ms, around each change of width or unit.",
          {&kEchoMatches, &kCaptureRate}, TryShortPeriods, 2s),
      ScenarioWalk("period-seconds"),
      PlainWalk("period-long-stopped", "Stop a period of 3 s that has just begun.",
                {&kAnswersPromptly}, StopLongPeriod, 8s),
      PlainWalk("period-long-replaced", "Replace a period of 3 s that has just begun.",
                {&kAnswersPromptly}, ReplaceLongPeriod, 9s),
      PlainWalk("period-huge", "Select periods from a second to the largest, around each overflow.",
                {&kEchoMatches, &kCaptureRate}, TryHugePeriods, 1s),
  };
}

}  // namespace pipecheck::conformance
