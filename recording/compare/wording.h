// The phrases of a comparison that the terminal and the files share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "recording/compare/comparison.h"

namespace pipecheck::recording {

inline constexpr std::size_t kChangesShown = 10;  // Of each network's layers, by default.

// "+12.0% (+11.6 to +12.5)", "+12.0%" without a range, or "" if there is no percentage.
std::string PercentOf(const Change& change);
std::string_view NameOf(Change::Kind kind);
std::string_view NameOf(Gate gate);
// "PASS", "FAIL" or "UNKNOWN".
std::string_view CapitalsOf(Gate gate);

// What the figures are, such as "medians of 12 pairs of runs, with ranges of 95% confidence".
std::string MethodOf(const Comparison& comparison);

struct GateLine {
  Gate gate;
  std::string text;
};
// A line for each network that was held against the limit. Empty without a limit.
std::vector<GateLine> GateLines(const Comparison& comparison);

}  // namespace pipecheck::recording
