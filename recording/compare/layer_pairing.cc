#include "recording/compare/layer_pairing.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <deque>
#include <map>
#include <string_view>

namespace pipecheck::recording {
namespace {

using LayerPartners = std::vector<std::optional<std::size_t>>;  // For each layer of `after`.

// What an alignment costs. Two layers are paired, however their times differ, rather than called
// gone and new.
constexpr double kUnpairedCost = 2;
constexpr double kMostTimeCost = 2;
constexpr double kOtherPlaceCost = 1.5;
constexpr double kOtherBackendCost = 0.4;
constexpr std::size_t kMostCells = std::size_t{1} << 25;

struct Aligned {
  const PooledLayer* pooled = nullptr;
  std::size_t name = 0;  // A number for its given name and its operator.
  std::optional<double> log_time{};
};

std::vector<Aligned> ForAlignment(const Pool& pool, std::map<std::string, std::size_t>& names) {
  std::vector<Aligned> layers;
  for (const PooledLayer& pooled : pool.layers) {
    std::vector<double> times;
    for (const NetworkRun& run : pool.runs) {
      if (const Times* each = run.layer(layers.size())) times.push_back(each->low);
    }
    const std::string name = pooled.layer.given.empty() ? "\t" + pooled.op : pooled.layer.given;
    layers.push_back({&pooled, names.try_emplace(name, names.size()).first->second});
    if (!times.empty()) layers.back().log_time = std::log1p(MedianAmong(times));
  }
  return layers;
}

double CostOfPair(const Aligned& a, const Aligned& b) {
  if (a.name != b.name) return 3 * kUnpairedCost;
  const Layer& ours = a.pooled->layer;
  const Layer& theirs = b.pooled->layer;
  double cost = a.pooled->backend != b.pooled->backend ? kOtherBackendCost : 0;
  if (ours.inputs != theirs.inputs || ours.has_outputs != theirs.has_outputs)
    cost += kOtherPlaceCost;
  if (a.log_time && b.log_time)
    cost += std::min(kMostTimeCost, std::abs(*a.log_time - *b.log_time));
  return cost;
}

// The cheapest way to turn one list into the other.
LayerPartners Align(const Pool& before_pool, const Pool& after_pool) {
  enum class Step : std::uint8_t { kPair, kGone, kNew };
  std::map<std::string, std::size_t> names;
  const std::vector<Aligned> before = ForAlignment(before_pool, names);
  const std::vector<Aligned> after = ForAlignment(after_pool, names);
  std::vector<Step> steps(before.size() * after.size());
  std::vector<double> costs(after.size() + 1);
  for (std::size_t j = 0; j < costs.size(); ++j) costs[j] = kUnpairedCost * static_cast<double>(j);
  for (std::size_t i = 0; i < before.size(); ++i) {
    double diagonal = std::exchange(costs[0], costs[0] + kUnpairedCost);
    for (std::size_t j = 0; j < after.size(); ++j) {
      const auto [cost, step] =
          std::min({std::pair(diagonal + CostOfPair(before[i], after[j]), Step::kPair),
                    std::pair(costs[j + 1] + kUnpairedCost, Step::kGone),
                    std::pair(costs[j] + kUnpairedCost, Step::kNew)});
      steps[i * after.size() + j] = step;
      diagonal = std::exchange(costs[j + 1], cost);
    }
  }
  LayerPartners partners(after.size());
  for (std::size_t i = before.size(), j = after.size(); i > 0 && j > 0;) {
    const Step step = steps[(i - 1) * after.size() + j - 1];
    if (step != Step::kNew) --i;
    if (step != Step::kGone) --j;
    if (step == Step::kPair) partners[j] = i;
  }
  return partners;
}

std::map<std::string_view, std::deque<std::size_t>> ByGivenName(const Pool& pool) {
  std::map<std::string_view, std::deque<std::size_t>> indexes;
  for (std::size_t i = 0; i < pool.layers.size(); ++i)
    indexes[pool.layers[i].layer.given].push_back(i);
  return indexes;
}

LayerPartners PartnersOf(const Pool& before, const Pool& after) {
  auto ours = ByGivenName(before);
  const auto theirs = ByGivenName(after);
  const auto is_plain = [&](const auto& entry) {
    return !entry.first.empty() && entry.second.size() == 1 && ours[entry.first].size() <= 1;
  };
  const bool aligns = before.shape != after.shape && !std::ranges::all_of(theirs, is_plain) &&
                      before.layers.size() <= kMostCells / after.layers.size();
  LayerPartners partners = aligns ? Align(before, after) : LayerPartners(after.layers.size());
  for (const auto& entry : theirs) {
    if (aligns && !is_plain(entry)) continue;
    const std::deque<std::size_t>& old = ours[entry.first];
    for (std::size_t i = 0; i < std::min(old.size(), entry.second.size()); ++i)
      partners[entry.second[i]] = old[i];
  }
  return partners;
}

}  // namespace

std::vector<LayerPair> PairLayers(const Pool& before, const Pool& after) {
  std::vector<LayerPair> pairs;
  std::vector<bool> paired(before.layers.size());
  for (const std::optional<std::size_t> partner : PartnersOf(before, after)) {
    if (partner) paired[*partner] = true;
    pairs.push_back({partner, pairs.size()});
  }
  for (std::size_t i = 0; i < paired.size(); ++i) {
    if (!paired[i]) pairs.push_back({.before = i});
  }
  return pairs;
}

}  // namespace pipecheck::recording
