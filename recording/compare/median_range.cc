#include "recording/compare/median_range.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace pipecheck::recording {
namespace {

constexpr double kRiskOnEachSide = 0.025;
// The stake is shared among these beliefs of how often the bet wins.
constexpr std::array kBeliefs{0.6, 0.7, 0.8, 0.9, 0.99};

bool RulesOut(std::size_t wins, std::size_t losses, std::size_t tests) {
  double wealth = 0;
  for (const double belief : kBeliefs) {
    wealth += std::exp(static_cast<double>(wins) * std::log(2 * belief) +
                       static_cast<double>(losses) * std::log(2 * (1 - belief)));
  }
  return wealth / kBeliefs.size() >=
         static_cast<double>(std::max<std::size_t>(tests, 1)) / kRiskOnEachSide;
}

}  // namespace

std::optional<Range> RangeOfMedian(std::vector<double> changes, std::size_t tests) {
  const std::size_t count = changes.size();
  if (!RulesOut(count, 0, tests)) return std::nullopt;
  std::size_t outside = count / 2;
  while (!RulesOut(count - outside, outside, tests)) --outside;
  std::ranges::sort(changes);
  return Range{changes[outside], changes[count - 1 - outside]};
}

std::size_t FewestPairs(std::size_t tests) {
  std::size_t pairs = 1;
  while (!RulesOut(pairs, 0, tests)) ++pairs;
  return pairs;
}

}  // namespace pipecheck::recording
