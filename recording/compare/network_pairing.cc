#include "recording/compare/network_pairing.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <set>
#include <string_view>
#include <tuple>

namespace pipecheck::recording {
namespace {

using Partners = std::vector<std::optional<std::size_t>>;
using Candidates = std::array<std::vector<std::size_t>, 2>;  // Before, and after.

// Networks that have changed are sought among so many that are left.
constexpr std::size_t kMostSought = 64;

// Sorted. Inputs and outputs have the same few names in any model, so they count only if there is
// nothing else.
std::vector<std::string_view> TellingNames(const Pool& pool) {
  const auto is_inner = [](const PooledLayer& each) {
    return each.layer.inputs > 0 && each.layer.has_outputs;
  };
  const bool has_inner = std::ranges::any_of(pool.layers, is_inner);
  std::vector<std::string_view> names;
  for (const PooledLayer& each : pool.layers) {
    if (!has_inner || is_inner(each)) names.emplace_back(each.layer.given);
  }
  std::ranges::sort(names);
  return names;
}

// From 0 to 1. Nothing unless they have the same name, or half of the smaller one's layers.
std::optional<double> Likeness(const Pool& a, const Pool& b) {
  if (a.given != b.given) return std::nullopt;
  const std::vector<std::string_view> ours = TellingNames(a);
  const std::vector<std::string_view> theirs = TellingNames(b);
  std::vector<std::string_view> shared;
  std::ranges::set_intersection(ours, theirs, std::back_inserter(shared));
  if (a.given.empty() && 2 * shared.size() < std::min(ours.size(), theirs.size()))
    return std::nullopt;
  return static_cast<double>(shared.size() + 1) /
         static_cast<double>(std::max(ours.size(), theirs.size()) + 1);
}

// Gives those that are left. Where the sides have different numbers of one graph, their order does
// not tell which is which.
Candidates PairEqual(std::span<const Pool> before, std::span<const Pool> after,
                     const Candidates& candidates, Partners& partners) {
  std::map<std::pair<std::string_view, std::string_view>, Candidates> by_graph;
  for (const std::size_t side : {0, 1}) {
    for (const std::size_t index : candidates.at(side)) {
      const Pool& pool = (side == 0 ? before : after)[index];
      by_graph[{pool.given, pool.shape}].at(side).push_back(index);
    }
  }
  Candidates left;
  for (const auto& [graph, equal] : by_graph) {
    if (equal[0].size() == equal[1].size()) {
      for (std::size_t i = 0; i < equal[0].size(); ++i) partners[equal[1][i]] = equal[0][i];
      continue;
    }
    for (const std::size_t side : {0, 1})
      std::ranges::copy(equal.at(side), std::back_inserter(left.at(side)));
  }
  return left;
}

void PairAlike(std::span<const Pool> before, std::span<const Pool> after, Candidates left,
               Partners& partners) {
  for (std::vector<std::size_t>& side : left) {
    std::ranges::sort(side);
    side.resize(std::min(side.size(), kMostSought));
  }
  std::vector<std::tuple<bool, double, bool, std::size_t, std::size_t>> offers;  // The best first.
  for (const std::size_t old : left[0]) {
    for (const std::size_t now : left[1]) {
      if (const std::optional<double> likeness = Likeness(before[old], after[now])) {
        offers.emplace_back(before[old].shape != after[now].shape, -*likeness,
                            before[old].name != after[now].name, old, now);
      }
    }
  }
  std::ranges::sort(offers);
  std::set<std::size_t> taken;
  for (const auto& [other_shape, unlikeness, other_name, old, now] : offers) {
    if (!partners[now] && taken.insert(old).second) partners[now] = old;
  }
}

}  // namespace

Partners PairNetworks(std::span<const Pool> before, std::span<const Pool> after) {
  std::map<std::string_view, Candidates> by_program;
  for (std::size_t i = 0; i < before.size(); ++i) by_program[before[i].program][0].push_back(i);
  for (std::size_t i = 0; i < after.size(); ++i) by_program[after[i].program][1].push_back(i);

  Partners partners(after.size());
  const auto pair = [&](const Candidates& candidates) {
    PairAlike(before, after, PairEqual(before, after, candidates, partners), partners);
  };
  Candidates renamed;
  for (const auto& [program, candidates] : by_program) {
    if (!candidates[0].empty() && !candidates[1].empty()) {
      pair(candidates);
      continue;
    }
    for (const std::size_t side : {0, 1})
      std::ranges::copy(candidates.at(side), std::back_inserter(renamed.at(side)));
  }
  for (std::vector<std::size_t>& side : renamed) std::ranges::sort(side);
  pair(renamed);
  return partners;
}

}  // namespace pipecheck::recording
