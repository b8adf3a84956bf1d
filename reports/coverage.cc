#include "reports/coverage.h"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace pipecheck::reports {

namespace {

using Pairs = std::set<std::pair<std::string, std::string>>;

void AddPairs(const std::vector<std::string>& values, Pairs& pairs) {
  for (auto first = values.begin(); first != values.end(); ++first) {
    for (auto second = first + 1; second != values.end(); ++second) pairs.emplace(*first, *second);
  }
}

}  // namespace

std::string CoverageOf(const std::vector<Outcome>& outcomes) {
  Pairs planned;
  Pairs played;
  std::set<std::string> ever_played;
  for (const Outcome& outcome : outcomes) {
    for (const Episode& episode : outcome.episodes) {
      AddPairs(episode.planned, planned);
      AddPairs(episode.played, played);
      ever_played.insert(episode.played.begin(), episode.played.end());
    }
  }
  if (planned.empty()) return "";
  std::set<std::string> never;
  std::vector<std::string> missing;
  std::size_t covered = 0;
  for (const auto& pair : planned) {
    covered += played.count(pair);
    if (played.contains(pair)) continue;
    const auto& [first, second] = pair;
    if (!ever_played.contains(first)) never.insert(first);
    if (!ever_played.contains(second)) never.insert(second);
    if (ever_played.contains(first) && ever_played.contains(second))
      missing.push_back(first + " with " + second);
  }
  std::string text =
      fmt::format("Combinations: {} of {} pairs of values were played.", covered, planned.size());
  if (!never.empty()) text += fmt::format(" None with {}.", fmt::join(never, ", "));
  // A fault that ends a walk leaves hundreds. The JSON report has each episode.
  constexpr std::size_t kNamed = 20;
  if (missing.size() > kNamed + 1) {
    missing[kNamed] = fmt::format("and {} more", missing.size() - kNamed);
    missing.resize(kNamed + 1);
  }
  if (!missing.empty()) text += fmt::format(" Not played: {}.", fmt::join(missing, ", "));
  return text;
}

}  // namespace pipecheck::reports
