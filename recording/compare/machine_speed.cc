#include "recording/compare/machine_speed.h"

#include <algorithm>
#include <cmath>

namespace pipecheck::recording {
namespace {

// From one run to the next, a layer may change this much by itself, as its place in memory does.
constexpr double kOwnNoise = 1.25;
// In nanoseconds: less than a scheduler's turn, and the time in which some turns are sure to show.
constexpr double kShortestTurn = 1e6;
constexpr double kManyTurns = 50e6;
// If nothing tells how busy the machine was, the program may have had one turn in so many.
constexpr double kBusiest = 8;

bool HasRatio(const LayerTimes& layer) {
  return layer.before && layer.after && layer.before->median > 0 && layer.after->median > 0;
}

double RatioOf(const LayerTimes& layer) { return layer.after->median / layer.before->median; }

// Layers feel a change of the machine to different degrees.
double MostExplained(double machine) {
  return kOwnNoise * machine * std::sqrt(std::max(machine, 1 / machine));
}

// Waits for a turn are rare in a short layer. They miss its median, but are in its mean.
double RatioWithWaits(double machine, std::span<const LayerTimes> layers) {
  double before = 0;
  double after = 0;
  for (const LayerTimes& layer : layers) {
    if (!HasRatio(layer) || RatioOf(layer) > MostExplained(machine)) continue;
    before += layer.before->median * static_cast<double>(layer.after->count);
    after += layer.after->mean * static_cast<double>(layer.after->count);
  }
  return before >= kManyTurns ? std::max(machine, after / before) : machine * kBusiest;
}

bool MayHaveWaited(const Times& before, const Times& after) {
  return before.median >= kShortestTurn && after.high - after.low >= kShortestTurn;
}

}  // namespace

double MachineRatio(std::span<const LayerTimes> layers) {
  std::vector<double> ratios;
  for (const LayerTimes& layer : layers) {
    if (HasRatio(layer)) ratios.push_back(RatioOf(layer));
  }
  std::ranges::sort(ratios);
  return ratios.empty() ? 1 : ratios[(ratios.size() - 1) / 2];
}

OwnGrowth GrowthBeyond(double machine, std::span<const LayerTimes> layers) {
  OwnGrowth growth;
  if (std::ranges::none_of(layers, HasRatio)) return growth;
  const double with_waits = RatioWithWaits(machine, layers);
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const auto [before, after] = layers[i];
    const double was = before ? before->median * before->turns : 0;
    if (after == nullptr) {
      growth.time -= was;
      continue;
    }
    const double waits = before && MayHaveWaited(*before, *after) ? with_waits / machine : 1;
    const double least = after->low * after->turns / waits;
    if (least > was * MostExplained(machine)) {
      growth.time += least / machine - was;
      growth.layers.push_back(i);
    } else {
      growth.time += std::min(0.0, after->median * after->turns / machine - was);
    }
  }
  return growth;
}

}  // namespace pipecheck::recording
