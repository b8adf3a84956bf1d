#include "conformance/monitor/clock_window.h"

#include <fmt/format.h>

namespace pipecheck::conformance {
namespace {

// Covers a coarse clock, and the drift between the plain and the raw one during a case.
constexpr std::uint64_t kClockSlack = 250'000'000;

}  // namespace

bool ClockWindow::Holds(std::uint64_t timestamp) const {
  const auto inside = [&](std::uint64_t time) {
    return time - (start - kClockSlack) <= now - start + 2 * kClockSlack;
  };
  return inside(timestamp) || inside(timestamp - static_cast<std::uint64_t>(raw_offset));
}

Breach ClockWindow::Explain(std::uint64_t timestamp, const Place& place) const {
  std::string hint;
  if (timestamp >= kWallClockFrom) {
    hint = kWallClockHint;
  } else if (Holds(timestamp * 1000)) {
    hint = kMicrosecondHint;
  } else if (Holds(timestamp * 1'000'000)) {
    hint = kMillisecondHint;
  } else if (timestamp >= kWallClockFrom / 1000 && timestamp > 2 * now) {
    hint = "The times seem to be microseconds of the wall clock.";
  } else if (timestamp <= now - start) {
    hint = "The times seem to count from the program's start, or to be no times at all.";
  }
  return {fmt::format("a time between {} and {} ns", start, now),
          fmt::format("It is {}.", timestamp), place, hint};
}

}  // namespace pipecheck::conformance
