#include "conformance/monitor/clock_check.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "conformance/rules/rules.h"
#include "conformance/rules/tolerances.h"

namespace pipecheck::conformance {
namespace {

constexpr auto kClockSlack = static_cast<std::uint64_t>(tolerance::kClockSlack.count());
constexpr auto kCoarseTick = static_cast<std::uint64_t>(tolerance::kClockTick.count());

bool Inside(std::uint64_t time, std::uint64_t from, std::uint64_t to, std::uint64_t slack) {
  return time - (from - slack) <= to - from + 2 * slack;
}

}  // namespace

bool ClockCheck::Examine(const Rule& rule, std::uint64_t timestamp, const Place& place,
                         std::uint64_t earliest, std::uint64_t period_us) {
  if (!window_) {
    findings_.Fail(rule, {"a time since the machine started", fmt::format("It is {}.", timestamp),
                          place, Hint(timestamp, period_us)});
    return false;
  }
  const auto offset = static_cast<std::uint64_t>(window_->raw_offset);
  const std::uint64_t now = window_->now;
  const std::uint64_t from = std::min(std::max(window_->start, earliest), now);
  const bool raw = Inside(timestamp - offset, from, now, kCoarseTick);
  const bool local = Inside(timestamp - offset, from, now, kClockSlack) ||
                     Inside(timestamp, from, now, kClockSlack);
  if (!local_ && !lead_ && !local && timestamp > now + offset && timestamp < kWallClockFrom) {
    lead_ = {timestamp - now, timestamp - from, &rule, place, timestamp, now};
    findings_.Skip(rules::kRawClock, Cause::kClockAhead);
  }
  if (lead_ && FitsLead(timestamp, from)) return true;
  if (lead_ && local) {
    // The clock is this machine's after all, so it was the earlier times that were wrong.
    findings_.Fail(*lead_->rule, {"a time of the clock that its other packets use",
                                  fmt::format("It is {}.", lead_->first), lead_->place,
                                  Hint(lead_->first, period_us)});
    lead_.reset();
  }
  if (!local) {
    const std::uint64_t ahead = lead_ ? lead_->least : offset;
    findings_.Fail(rule, {fmt::format("a time between {} and {} ns", from + ahead, now + ahead),
                          fmt::format("It is {}.", timestamp), place, Hint(timestamp, period_us)});
    return false;
  }
  if (!local_) findings_.Exercise(rules::kRawClock);
  local_ = true;
  if (raw || !Inside(timestamp, from, now, 0)) return true;
  plain_ = true;
  findings_.Fail(rules::kRawClock,
                 {fmt::format("a time between {} and {} ns", from + offset, now + offset),
                  fmt::format("It is {}, which fits only CLOCK_MONOTONIC.", timestamp), place,
                  "std::chrono::steady_clock and Python's time.monotonic read that clock."});
  return true;
}

bool ClockCheck::FitsLead(std::uint64_t timestamp, std::uint64_t from) {
  const std::uint64_t now = window_->now;
  if (!Inside(timestamp, from + lead_->least, now + lead_->most, kClockSlack)) return false;
  const std::uint64_t latest = std::max(lead_->latest, timestamp);
  const Fixed passed(now - lead_->came);
  if (passed >= tolerance::kSlowClockSpan &&
      Fixed(latest - lead_->first) < passed / tolerance::kSlowClock)
    return false;
  lead_->latest = latest;
  if (timestamp > now)
    lead_->least = std::max(lead_->least, std::min(timestamp - now, lead_->most));
  if (timestamp > from)
    lead_->most = std::max(lead_->least, std::min(timestamp - from, lead_->most));
  return true;
}

const char* ClockCheck::Hint(std::uint64_t timestamp, std::uint64_t period_us) const {
  if (period_us != 0 && (timestamp == period_us || timestamp == period_us * 1000))
    return "The period seems to be sent as the time.";
  if (timestamp >= kWallClockFrom) return "The times seem to come from the wall clock.";
  if (!window_) return "";
  const auto [start, now, offset] = *window_;
  const auto fits = [&, from = start, to = now, raw = offset](std::uint64_t time) {
    return Inside(time, from, to, kClockSlack) || Inside(time - raw, from, to, kClockSlack);
  };
  if (fits(timestamp * 1000)) return kMicrosecondHint;
  if (fits(timestamp * 1'000'000)) return kMillisecondHint;
  if (timestamp >= kWallClockFrom / 1000 && timestamp > 2 * now)
    return "The times seem to be microseconds of the wall clock.";
  if (timestamp <= now - start)
    return "The times seem to count from the program's start, or to be no times at all.";
  return "";
}

}  // namespace pipecheck::conformance
