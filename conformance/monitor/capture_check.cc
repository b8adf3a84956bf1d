#include "conformance/monitor/capture_check.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "conformance/monitor/describe.h"
#include "conformance/monitor/timeline_check.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {
namespace {

Place Within(Place packet, std::uint64_t body_offset, std::uint64_t length) {
  packet.offset += kHeaderSize + body_offset;
  packet.length = length;
  return packet;
}

constexpr const char* kPeriodAsTimeHint = "The period seems to be sent as the time.";

}  // namespace

void CaptureCheck::OnEcho(const PeriodicSelection& echo) {
  JudgePace();
  const std::vector<Uid> next = echo.Stops() ? std::vector<Uid>{} : AsSet(echo.uids);
  for (const auto& [uid, stray] : strays_) {
    if (!WasJustSelected(uid) && !std::ranges::binary_search(next, uid))
      FailStray(uid, stray.place);
  }
  strays_.clear();
  echo_ = echo;
  ++echo_count_;
  exercised_ = false;
  for (const Uid uid : next) Of(uid).echo = echo_count_;
}

bool CaptureCheck::CheckTime(std::uint64_t timestamp, const Place& packet,
                             const std::optional<ClockWindow>& window) {
  if (window ? window->Holds(timestamp) : timestamp < kWallClockFrom) return true;
  const Place place = Within(packet, 0, 8);
  Breach breach = window ? window->Explain(timestamp, place)
                         : Breach{"a time since the machine started",
                                  fmt::format("It is {}.", timestamp), place, kWallClockHint};
  const auto period = static_cast<std::uint64_t>(echo_.period.count());
  if (period != 0 && (timestamp == period || timestamp == period * 1000))
    breach.hint = kPeriodAsTimeHint;
  findings_.Fail(rules::kCaptureClock, std::move(breach));
  return false;
}

void CaptureCheck::FailRepeat(Uid uid, const Place& pair) {
  if (echoes_.reliable()) {
    findings_.Fail(echoes_.saw_repeat() ? rules::kEchoDropsRepeated : rules::kUidOnce,
                   {"each uid once", fmt::format("The capture has uid {} twice.", uid), pair});
  }
}

void CaptureCheck::OnCapture(const PeriodicCapture& capture, const Place& place,
                             const std::optional<ClockWindow>& window) {
  const bool timely = CheckTime(capture.timestamp, place, window);
  const bool judged = (echo_count_ > 0 || host_watched_) && echoes_.reliable();
  for (const CounterValue& value : capture.values) {
    const auto pair = [&] { return Within(place, 8 + 6 * (&value - capture.values.data()), 6); };
    Counter& counter = Of(value.uid);
    if (counter.RepeatsIn(place)) {
      FailRepeat(value.uid, pair());
      continue;
    }
    const bool selected = counter.echo == echo_count_ && echo_count_ > 0;
    if (!selected && (judged || (declared_.known() && !declared_.EverHad(value.uid))))
      OnStray(value.uid, pair());
    if (!timely) continue;
    if (capture.timestamp < counter.time) {
      findings_.Fail(rules::kTimeOrder,
                     {fmt::format("a time of at least {}, that of uid {}'s last sample",
                                  counter.time, value.uid),
                      fmt::format("It is {}.", capture.timestamp), Within(place, 0, 8)});
    } else if (!window && selected && counter.sampled_under == echo_count_ &&
               value.uid == echo_.uids.front()) {
      pace_ = {pace_.intervals + 1, std::max(pace_.longest, capture.timestamp - counter.time),
               Within(place, 0, 8)};
    }
    counter.time = capture.timestamp;
    counter.sampled_under = echo_count_;
  }
  if (!std::exchange(exercised_, true)) {
    findings_.Exercise({&rules::kUidOnce, &rules::kCaptureClock});
    if (judged) findings_.Exercise(rules::kOnlySelected);
    exercised_ = std::exchange(sampled_, true);
    if (exercised_ && timely) findings_.Exercise(rules::kTimeOrder);
  }
}

void CaptureCheck::OnCapture(const JobCapture& capture, const Place& place,
                             const std::optional<ClockWindow>& window) {
  CheckTime(capture.timestamp, place, window);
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
  constexpr std::uint64_t kEchoesInFlight = 4;
  return Of(uid).echo != 0 && echo_count_ - Of(uid).echo <= kEchoesInFlight;
}

void CaptureCheck::OnStray(Uid uid, const Place& pair) {
  if (!echoes_.reliable() || (host_watched_ && echoes_.Awaits(uid))) return;
  Stray& stray = strays_.try_emplace(uid, Stray{pair}).first->second;
  if (++stray.samples > kStraySamples) FailStray(uid, pair);
}

void CaptureCheck::FailStray(Uid uid, const Place& pair) {
  const std::string actual = fmt::format("The capture has uid {}.", uid);
  if (echo_count_ == 0) {
    findings_.Fail(rules::kOnlySelected, {"no values before a selection", actual, pair});
  } else if (echo_.Stops()) {
    findings_.Fail(rules::kStops,
                   {"no captures after the echo of " + Describe(echo_), actual, pair});
  } else {
    findings_.Fail(rules::kOnlySelected, {"only " + Describe(echo_.uids), actual, pair});
  }
}

// A recording has no clock to compare with, but no load makes every interval 100 times too short.
void CaptureCheck::JudgePace() {
  const Pace pace = std::exchange(pace_, {});
  const auto period_us = static_cast<std::uint64_t>(echo_.period.count());
  constexpr std::uint64_t kShortestJudged = 1000;
  if (pace.intervals < 4 || period_us < kShortestJudged || pace.longest >= period_us * 10) return;
  const char* hint = pace.longest == 0 ? "The time never changes: it may be the period."
                     : pace.longest < period_us / 100 ? kMillisecondHint
                                                      : kMicrosecondHint;
  findings_.Fail(rules::kCaptureClock,
                 {fmt::format("times about {} apart, the period in nanoseconds", period_us * 1000),
                  fmt::format("They are at most {} apart.", pace.longest), pace.place, hint});
}

void CaptureCheck::Finish(std::uint64_t packets) {
  JudgePace();
  for (const auto& [uid, stray] : strays_) {
    const bool echo_may_follow =
        !host_watched_ && packets - stray.place.packet <= TimelineCheck::kLastTimelinePackets;
    if (!WasJustSelected(uid) && !echo_may_follow) FailStray(uid, stray.place);
  }
  strays_.clear();
}

}  // namespace pipecheck::conformance
