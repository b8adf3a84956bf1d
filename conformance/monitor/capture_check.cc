#include "conformance/monitor/capture_check.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "conformance/monitor/describe.h"
#include "conformance/monitor/timeline_check.h"
#include "conformance/rules/rules.h"
#include "conformance/rules/tolerances.h"

namespace pipecheck::conformance {
namespace {

Place Within(Place packet, std::uint64_t body_offset, std::uint64_t length) {
  packet.offset += kHeaderSize + body_offset;
  packet.length = length;
  return packet;
}

}  // namespace

void CaptureCheck::OnEcho(const PeriodicSelection& echo) {
  JudgePace();
  const std::vector<Uid> next = echo.Stops() ? std::vector<Uid>{} : AsSet(echo.uids);
  for (const auto& [uid, stray] : strays_) {
    if (!WasJustSelected(uid) && !std::ranges::binary_search(next, uid))
      FailStray(uid, stray.place);
  }
  strays_.clear();
  empty_captures_ = 0;
  const std::uint64_t now = clock_.window() ? clock_.window()->now : 0;
  for (const Uid uid : echo_.uids) {
    if (Of(uid).echo == echo_count_) Of(uid).dropped_at = now;
  }
  echo_ = echo;
  ++echo_count_;
  exercised_ = false;
  for (const Uid uid : next) {
    Counter& counter = Of(uid);
    if (counter.echo == 0) counter.asked_at = echoes_.asked_at();
    counter.echo = echo_count_;
  }
}

bool CaptureCheck::CheckTime(std::uint64_t timestamp, const Place& packet, std::uint64_t earliest) {
  return clock_.Check(rules::kCaptureClock, timestamp, Within(packet, 0, 8), earliest,
                      static_cast<std::uint64_t>(echo_.period.count()));
}

void CaptureCheck::FailRepeat(Uid uid, const Place& pair) {
  if (echoes_.reliable()) {
    findings_.Fail(echoes_.saw_repeat() ? rules::kEchoDropsRepeated : rules::kUidOnce,
                   {"each uid once", fmt::format("The capture has uid {} twice.", uid), pair});
  }
}

void CaptureCheck::OnCapture(const PeriodicCapture& capture, const Place& place) {
  const bool judged = (echo_count_ > 0 || host_watched_) && echoes_.reliable();
  // A sample may carry the time at which its period began.
  const auto period = static_cast<std::uint64_t>(std::chrono::nanoseconds(echo_.period).count());
  const std::uint64_t asked_at = capture.values.empty() ? 0 : Of(capture.values[0].uid).asked_at;
  const bool timely = CheckTime(capture.timestamp, place, asked_at - std::min(asked_at, period));
  if (capture.values.empty() && judged && echo_.Stops()) {
    ++stray_count_;
    ++empty_captures_;
    if (empty_captures_ > tolerance::kStraySamples) {
      findings_.Fail(rules::kStops,
                     {"no captures while nothing is selected", "Empty ones keep coming.", place});
    }
  }
  for (const CounterValue& value : capture.values) {
    const auto pair = [&] { return Within(place, 8 + 6 * (&value - capture.values.data()), 6); };
    Counter& counter = Of(value.uid);
    if (counter.RepeatsIn(place)) {
      FailRepeat(value.uid, pair());
      continue;
    }
    const bool selected =
        counter.echo == echo_count_ && echo_count_ > 0 && !declared_.Withdrew(value.uid);
    if (!selected && (judged || (declared_.known() && !declared_.EverHad(value.uid))))
      OnStray(value.uid, capture.timestamp, pair());
    if (!timely) continue;
    if (capture.timestamp < counter.time) {
      findings_.Fail(rules::kTimeOrder,
                     {fmt::format("a time of at least {}, that of uid {}'s last sample",
                                  counter.time, value.uid),
                      fmt::format("It is {}.", capture.timestamp), Within(place, 0, 8)});
    } else if (!clock_.window() && selected && counter.sampled_under == echo_count_ &&
               &value == capture.values.data()) {
      Pace& pace = paces_[value.uid];
      pace = {pace.intervals + 1, std::max(pace.longest, capture.timestamp - counter.time),
              Within(place, 0, 8)};
    }
    counter.time = capture.timestamp;
    counter.sampled_under = echo_count_;
  }
  if (!exercised_) {
    findings_.Exercise({&rules::kUidOnce, &rules::kCaptureClock});
    if (judged) findings_.Exercise(rules::kOnlySelected);
    exercised_ = std::exchange(sampled_, true);
    if (exercised_ && timely) findings_.Exercise(rules::kTimeOrder);
  }
}

void CaptureCheck::OnCapture(const JobCapture& capture, const Place& place) {
  CheckTime(capture.timestamp, place);
  for (std::uint64_t at = 16; const CounterValue& value : capture.values) {
    const Place pair = Within(place, std::exchange(at, at + 6), 6);
    if (Of(value.uid).RepeatsIn(place)) {
      FailRepeat(value.uid, pair);
    } else if (declared_.known() && !declared_.EverHad(value.uid)) {
      findings_.Fail(
          rules::kOnlySelected,
          {"only declared uids", fmt::format("The capture has uid {}.", value.uid), pair});
    }
  }
}

bool CaptureCheck::WasJustSelected(Uid uid) {
  return Of(uid).echo != 0 &&
         (clock_.window() || echo_count_ - Of(uid).echo <= tolerance::kEchoesInFlight);
}

void CaptureCheck::OnStray(Uid uid, std::uint64_t timestamp, const Place& pair) {
  if (!echoes_.reliable() || (host_watched_ && echoes_.Awaits(uid))) return;
  ++stray_count_;
  // A target that sends in batches may hold many samples from before the echo.
  const Counter& counter = Of(uid);
  if (counter.dropped_at != 0 && timestamp > counter.time &&
      timestamp <= clock_.ToTargetTime(counter.dropped_at) &&
      !findings_.Failed(rules::kCaptureClock)) {
    return;
  }
  Stray& stray = strays_.try_emplace(uid, Stray{pair}).first->second;
  ++stray.samples;
  if (stray.samples > tolerance::kStraySamples) FailStray(uid, pair);
}

void CaptureCheck::FailStray(Uid uid, const Place& pair) {
  const std::string actual = fmt::format("The capture has uid {}.", uid);
  if (declared_.Withdrew(uid)) {
    findings_.Fail(rules::kOnlySelected,
                   {"no values of a uid that the latest directory withdraws", actual, pair});
  } else if (echo_count_ == 0) {
    findings_.Fail(rules::kOnlySelected, {"no values before a selection", actual, pair});
  } else if (echo_.Stops()) {
    findings_.Fail(rules::kStops,
                   {"no captures after the echo of " + Describe(echo_), actual, pair});
  } else {
    findings_.Fail(rules::kOnlySelected, {"only " + Describe(echo_.uids), actual, pair});
  }
}

// A recording has no clock to compare with, but no load makes every interval 100 times too short.
void CaptureCheck::JudgePace(const Pace& pace) {
  const auto period_us = static_cast<std::uint64_t>(echo_.period.count());
  if (pace.intervals < tolerance::kPaceIntervals || echo_.period < tolerance::kTinyPeriod ||
      pace.longest >= period_us * 1000 / tolerance::kPaceTooFast)
    return;
  const char* hint = pace.longest == 0 ? "The time never changes: it may be the period."
                     : pace.longest < period_us / 100 ? kMillisecondHint
                                                      : kMicrosecondHint;
  findings_.Fail(rules::kCaptureClock,
                 {fmt::format("times about {} apart, the period in nanoseconds", period_us * 1000),
                  fmt::format("They are at most {} apart.", pace.longest), pace.place, hint});
}

void CaptureCheck::JudgePace() {
  for (const auto& [uid, pace] : std::exchange(paces_, {})) JudgePace(pace);
}

void CaptureCheck::Finish(std::uint64_t packets) {
  JudgePace();
  for (const auto& [uid, stray] : strays_) {
    const bool echo_may_follow =
        !host_watched_ && packets - stray.place.packet <= tolerance::kLastTimelinePackets;
    if (!WasJustSelected(uid) && !echo_may_follow) FailStray(uid, stray.place);
  }
  strays_.clear();
}

}  // namespace pipecheck::conformance
