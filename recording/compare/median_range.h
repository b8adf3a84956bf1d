// A range for the median of the changes that pairs of runs show, which may be looked at after
// every pair.
//
// It is a sequential sign test. Each pair lies above the true median as a fair coin falls. Bet on
// one side of such a coin, and the chance that the stake ever grows 40-fold is at most 1 in 40
// (Ville's inequality). So a value is ruled out once the bet that pairs lie above it, or below it,
// has won that much. This assumes nothing about the shape of the noise, and a wild run counts no
// more than any other.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace pipecheck::recording {

struct Range {
  double low = 0;
  double high = 0;
};

// With a chance of 95%, the ranges of all `tests` things hold at all times. Nothing if there are
// too few changes.
std::optional<Range> RangeOfMedian(std::vector<double> changes, std::size_t tests);

// The fewest changes that give a range.
std::size_t FewestPairs(std::size_t tests);

}  // namespace pipecheck::recording
