// Numbers, times and ranges, as a scenario writes them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "pipecheck/transport/clock.h"

namespace pipecheck::conformance::scenario {

// Both ends are included.
struct Range {
  std::optional<double> min{};
  std::optional<double> max{};

  bool IsBelow(double value) const { return min && value < *min; }
  bool IsAbove(double value) const { return max && value > *max; }
  bool Has(double value) const { return !IsBelow(value) && !IsAbove(value); }
};

std::string Lowered(std::string_view text);

// These take all of the text, or give nothing.
std::optional<bool> ParseFlag(std::string_view text);
// In decimal or with 0x.
std::optional<std::uint64_t> ParseWhole(std::string_view text);
std::optional<double> ParseNumber(std::string_view text);
// "10ms" or "1.5 s". The units are ns, us, µs, ms, s and min. Only 0 needs none.
std::optional<Duration> ParseTime(std::string_view text);

// Exact, in the largest unit that needs no fraction.
std::string TimeText(Duration time);
std::string NumberText(double number);
// "at least 1", "exactly 7" or "from 1 to 7". With `of_times`, its ends are nanoseconds.
std::string RangeText(const Range& range, bool of_times = false);

}  // namespace pipecheck::conformance::scenario
