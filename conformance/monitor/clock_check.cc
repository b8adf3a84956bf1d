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
  if (!exercised_) findings_.Exercise(rules::kRawClock);
  exercised_ = true;
  if (Inside(timestamp - offset, from, now, kCoarseTick)) return true;
  if (Inside(timestamp, from, now, 0)) {
    plain_ = true;
    findings_.Fail(rules::kRawClock,
                   {fmt::format("a time between {} and {} ns", from + offset, now + offset),
                    fmt::format("It is {}, which fits only CLOCK_MONOTONIC.", timestamp), place,
                    "std::chrono::steady_clock and Python's time.monotonic read that clock."});
    return true;
  }
  if (Inside(timestamp - offset, from, now, kClockSlack) ||
      Inside(timestamp, from, now, kClockSlack))
    return true;
  findings_.Fail(rule, {fmt::format("a time between {} and {} ns", from + offset, now + offset),
                        fmt::format("It is {}.", timestamp), place, Hint(timestamp, period_us)});
  return false;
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
