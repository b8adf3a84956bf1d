// Judges whether timestamps can have come from the machine's raw monotonic clock, or from one that
// is ahead of it by a constant time, as in a time namespace.
#pragma once

#include <cstdint>
#include <optional>

#include "conformance/monitor/findings.h"

namespace pipecheck::conformance {

// The span in which the target has run so far, in nanoseconds of CLOCK_MONOTONIC.
struct ClockWindow {
  std::uint64_t start = 0;
  std::uint64_t now = 0;
  std::int64_t raw_offset = 0;  // CLOCK_MONOTONIC_RAW minus CLOCK_MONOTONIC.
};

// No machine has been up this long, and the wall clock passed it in 2001.
inline constexpr std::uint64_t kWallClockFrom = 1'000'000'000'000'000'000;
inline constexpr const char* kMicrosecondHint = "The times seem to be in microseconds.";
inline constexpr const char* kMillisecondHint = "The times seem to be in milliseconds.";

class ClockCheck {
 public:
  explicit ClockCheck(Findings& findings) : findings_(findings) {}

  // Without a window, only a time from the wall clock can be recognised.
  void set_window(const ClockWindow& window) { window_ = window; }
  const std::optional<ClockWindow>& window() const { return window_; }

  // A time outside the window breaks `rule`, and gives false. So does one before `earliest`, which
  // is on the window's clock. `period_us` only helps to name the mistake.
  bool Check(const Rule& rule, std::uint64_t timestamp, const Place& place,
             std::uint64_t earliest = 0, std::uint64_t period_us = 0) {
    return (!window_ && timestamp < kWallClockFrom) ||
           Examine(rule, timestamp, place, earliest, period_us);
  }

  // Turns a time of the window's clock into one of the clock that the target is seen to use.
  std::uint64_t ToTargetTime(std::uint64_t time) const {
    if (lead_) return time + lead_->least;
    return window_ && !plain_ ? time + static_cast<std::uint64_t>(window_->raw_offset) : time;
  }

 private:
  // By how much a clock is ahead of the window's. Each timestamp narrows that down.
  struct Lead {
    std::uint64_t least;
    std::uint64_t most;
    const Rule* rule;  // The first timestamp,
    Place place;
    std::uint64_t first;
    std::uint64_t came;  // and when it came.
    std::uint64_t latest = first;
  };

  bool FitsLead(std::uint64_t timestamp, std::uint64_t from);
  bool Examine(const Rule& rule, std::uint64_t timestamp, const Place& place,
               std::uint64_t earliest, std::uint64_t period_us);
  const char* Hint(std::uint64_t timestamp, std::uint64_t period_us) const;

  Findings& findings_;
  std::optional<ClockWindow> window_;
  bool plain_ = false;  // It has been seen to use CLOCK_MONOTONIC.
  bool local_ = false;  // A timestamp has fitted this machine's clock.
  std::optional<Lead> lead_;
};

}  // namespace pipecheck::conformance
