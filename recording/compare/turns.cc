#include "recording/compare/turns.h"

#include <algorithm>
#include <random>
#include <utility>

namespace pipecheck::recording {
namespace {

// Without a limit, a network is settled as unchanged once its range is within this many percent.
constexpr double kCloseEnough = 5;

bool HasChanged(const NetworkChange& network) {
  const Change::Kind kind = network.inferences.kind;
  if (network.gate) return network.gate == Gate::kFails;
  return kind == Change::Kind::kSlower || kind == Change::Kind::kFaster;
}

bool NeedsMorePairs(const NetworkChange& network) {
  if (network.basis != Basis::kRange) return network.basis == Basis::kFewPairs;
  if (network.gate) return network.gate == Gate::kUnknown;
  const Range& range = *network.inferences.range;
  return !HasChanged(network) && std::max(-range.low, range.high) > kCloseEnough;
}

bool IsClear(const Comparison& comparison, std::size_t pairs) {
  if (!comparison.whole) return true;
  // A change is to be explained, and the layers need more pairs than the networks.
  if (std::ranges::any_of(comparison.networks, HasChanged) && pairs < comparison.pairs_for_layers)
    return false;
  return comparison.gate == Gate::kFails ||
         std::ranges::none_of(comparison.networks, NeedsMorePairs);
}

}  // namespace

TurnsResult CompareInTurn(const Turns& turns, std::optional<double> max_slowdown) {
  using enum Contender;
  const CompareOptions options{max_slowdown, true};
  std::mt19937 chance(turns.seed);
  Pools baseline;
  Pools now;
  TurnsResult result{.comparison = Compare(baseline, now, options)};
  for (bool new_first = false; !result.clear;) {
    new_first = result.pairs % 2 == 0 ? chance() % 2 == 0 : !new_first;
    std::optional<Summary> first = turns.record(new_first ? kNew : kBaseline);
    if (!first) break;
    std::optional<Summary> second = turns.record(new_first ? kBaseline : kNew);
    if (!second) break;
    baseline.AddOneRun(new_first ? *second : *first);
    result.last = std::move(new_first ? *first : *second);
    now.AddOneRun(result.last);
    result.comparison = Compare(baseline, now, options);
    ++result.pairs;
    result.clear = result.pairs % 2 == 0 && IsClear(result.comparison, result.pairs);
    if (turns.on_progress) turns.on_progress(result.pairs, result.comparison);
  }
  return result;
}

}  // namespace pipecheck::recording
