#include "recording/compare/comparison.h"

#include <algorithm>
#include <cmath>

#include "recording/compare/layer_pairing.h"
#include "recording/compare/machine_speed.h"
#include "recording/compare/network_pairing.h"

namespace pipecheck::recording {
namespace {

// With a wider range than this, in percentage points, "no clear change" would mislead.
constexpr double kNoisyRange = 20;

struct RunPair {
  NetworkRun before;
  NetworkRun after;
};

struct PairedNetwork {
  const Pool& before;
  const Pool& after;
  std::vector<LayerPair> layers;
  std::vector<RunPair> runs;
};

// Saved recordings are paired in the order given. The side that has more is taken in groups.
std::vector<RunPair> PairRuns(std::span<const NetworkRun> before, std::span<const NetworkRun> after,
                              bool in_turn) {
  std::vector<RunPair> pairs;
  if (in_turn) {
    for (const NetworkRun& run : before) {
      const auto other = std::ranges::lower_bound(after, run.run, {}, &NetworkRun::run);
      if (other != after.end() && other->run == run.run) pairs.push_back({run, *other});
    }
    return pairs;
  }
  const std::size_t count = std::min(before.size(), after.size());
  for (std::size_t i = 0; i < count; ++i) {
    const auto group = [&](std::span<const NetworkRun> runs) {
      return Combine(runs.first(runs.size() * (i + 1) / count).subspan(runs.size() * i / count));
    };
    pairs.push_back({group(before), group(after)});
  }
  return pairs;
}

const Times* InferencesOf(const NetworkRun& run) {
  return run.inferences ? &*run.inferences : nullptr;
}

Change::Kind KindOf(const Range& range) {
  using enum Change::Kind;
  if (range.low > 0) return kSlower;
  if (range.high < 0) return kFaster;
  return range.high - range.low > kNoisyRange ? kTooNoisy : kSame;
}

// `pairs` gets the medians that were compared. Warm-ups are, if neither side has anything else.
Change ChangeOf(const std::string& name, std::span<const LayerTimes> all, std::size_t tests,
                std::vector<std::pair<double, double>>& pairs) {
  Change change{.name = name, .kind = Change::Kind::kTooFew};
  for (const auto& [before, after] : all) {
    change.runs_before += before ? before->count : 0;
    change.runs_after += after ? after->count : 0;
  }
  const bool cold = change.runs_before + change.runs_after == 0;
  const auto usable = [&](const Times* times) { return times && (cold || times->count > 0); };
  std::vector<double> befores;
  std::vector<double> afters;
  std::vector<double> growths;
  std::vector<double> percents;
  for (const auto& [before, after] : all) {
    if (usable(before)) befores.push_back(before->median);
    if (usable(after)) afters.push_back(after->median);
    growths.push_back((after ? after->median * after->turns : 0) -
                      (before ? before->median * before->turns : 0));
    if (!usable(before) || !usable(after)) continue;
    pairs.emplace_back(before->median, after->median);
    if (before->median > 0)
      percents.push_back(100 * (after->median - before->median) / before->median);
  }
  if (!befores.empty()) change.before = MedianAmong(befores);
  if (!afters.empty()) change.after = MedianAmong(afters);
  if (!growths.empty()) change.growth = MedianAmong(growths);
  if (!pairs.empty() && 2 * percents.size() <= pairs.size()) {
    change.kind = Change::Kind::kUnsure;
    return change;
  }
  if (!percents.empty()) change.percent = MedianAmong(percents);
  change.range = RangeOfMedian(percents, tests);
  if (change.range) change.kind = KindOf(*change.range);
  return change;
}

NetworkChange Unpaired(const std::string& name, const Pool& pool, Change::Kind kind) {
  std::vector<LayerTimes> runs;
  runs.reserve(pool.runs.size());
  for (const NetworkRun& run : pool.runs) {
    runs.push_back(kind == Change::Kind::kNew ? LayerTimes{.after = InferencesOf(run)}
                                              : LayerTimes{.before = InferencesOf(run)});
  }
  NetworkChange network{.basis = Basis::kNoMatch};
  network.inferences = ChangeOf(name, runs, 1, network.pairs);
  network.inferences.kind = kind;
  return network;
}

bool IsQueued(const PairedNetwork& network, const LayerPair& layer) {
  return (layer.before && network.before.layers[*layer.before].queued) ||
         (layer.after && network.after.layers[*layer.after].queued);
}

// Nothing if it never ran.
std::optional<Change> LayerChange(const PairedNetwork& network, const LayerPair& layer,
                                  std::size_t tests) {
  using enum Change::Kind;
  std::vector<LayerTimes> runs;
  runs.reserve(network.runs.size());
  for (const auto& [before, after] : network.runs)
    runs.push_back({before.layer(layer.before), after.layer(layer.after)});
  const bool is_new = std::ranges::none_of(runs, &LayerTimes::before);
  const bool is_gone = std::ranges::none_of(runs, &LayerTimes::after);
  if (is_new && is_gone) return std::nullopt;
  const Layer& named =
      (layer.after ? network.after.layers[*layer.after] : network.before.layers[*layer.before])
          .layer;
  const bool name_is_taken = !layer.after && network.after.layer_indexes.contains(named.name);
  std::vector<std::pair<double, double>> pairs;
  Change change =
      ChangeOf((name_is_taken ? "the baseline's " : "") + named.name, runs, tests, pairs);
  if (IsQueued(network, layer)) {
    change.kind = kQueued;
    change.percent.reset();
    change.range.reset();
    change.growth = 0;
  }
  if (is_new || is_gone) change.kind = is_new ? kNew : kGone;
  return change;
}

// What one pair of runs shows by itself.
struct Glance {
  Basis basis = Basis::kWithinLimit;
  Change::Kind kind = Change::Kind::kUnsure;
  std::vector<Change::Kind> layers{};
};

Glance GlanceAt(const PairedNetwork& network, const RunPair& pair, double limit) {
  using enum Change::Kind;
  std::vector<LayerTimes> layers;
  std::vector<LayerTimes> swapped;
  for (const LayerPair& layer : network.layers) {
    LayerTimes times{pair.before.layer(layer.before), pair.after.layer(layer.after)};
    if (IsQueued(network, layer)) times = {};
    layers.push_back(times);
    swapped.push_back({times.after, times.before});
  }
  const double machine = MachineRatio(layers);
  const OwnGrowth grown = GrowthBeyond(std::max(machine, 1.0), layers);
  const OwnGrowth shrunk = GrowthBeyond(std::max(MachineRatio(swapped), 1.0), swapped);
  Glance glance{.layers = std::vector(layers.size(), kUnsure)};
  for (const std::size_t layer : grown.layers) glance.layers[layer] = kSlower;
  for (const std::size_t layer : shrunk.layers) glance.layers[layer] = kFaster;

  const Times& before = *pair.before.inferences;
  const Times& after = *pair.after.inferences;
  const auto surely_exceeds = [](const Times& a, const Times& b, double percent) {
    return a.median - a.margin > (b.median + b.margin) * (1 + percent / 100);
  };
  const double noise = std::hypot(after.margin, before.margin * after.median / before.median);
  const double allowed = before.median * limit / 100;
  if (surely_exceeds(after, before, 0) && grown.time > before.margin) glance.kind = kSlower;
  if (surely_exceeds(before, after, 0) && shrunk.time > after.margin) glance.kind = kFaster;
  if (surely_exceeds(after, before, limit)) {
    glance.basis = grown.time > allowed ? Basis::kLayersGrew : Basis::kMachineMayExplain;
  } else if (!(after.median - before.median + noise <= allowed)) {
    glance.basis = Basis::kNoisyInferences;
  } else if (machine < 1 && GrowthBeyond(machine, layers).time > allowed) {
    glance.basis = Basis::kMachineMayHide;
  }
  return glance;
}

// What all pairs agree on.
Glance GlanceAtAll(const PairedNetwork& network, double limit) {
  Glance all = GlanceAt(network, network.runs.front(), limit);
  for (const RunPair& pair : std::span(network.runs).subspan(1)) {
    const Glance glance = GlanceAt(network, pair, limit);
    if (glance.basis != all.basis) all.basis = Basis::kPairsDisagree;
    if (glance.kind != all.kind) all.kind = Change::Kind::kUnsure;
    for (std::size_t i = 0; i < all.layers.size(); ++i) {
      if (glance.layers[i] != all.layers[i]) all.layers[i] = Change::Kind::kUnsure;
    }
  }
  return all;
}

// Nothing if it is for a glance to tell.
std::optional<Basis> BasisOf(const NetworkChange& change, const PairedNetwork& network,
                             bool in_turn) {
  const Change& inferences = change.inferences;
  const auto is_untimed = [](const RunPair& pair) {
    return !pair.before.inferences || !pair.after.inferences;
  };
  if (std::ranges::any_of(network.runs, is_untimed)) return Basis::kTimeUnknown;
  if (inferences.range) return Basis::kRange;
  if (!change.pairs.empty() && !inferences.percent) return Basis::kNoTime;
  if (change.pairs.size() < network.runs.size()) return Basis::kFewInferences;
  if (in_turn) return Basis::kFewPairs;
  if (std::min(inferences.runs_before, inferences.runs_after) < kFewestInferences)
    return Basis::kFewInferences;
  return std::nullopt;
}

struct Tests {
  std::size_t networks = 0;
  std::size_t layers = 0;
};

NetworkChange ChangeOf(const std::string& name, const PairedNetwork& network, Tests tests,
                       const CompareOptions& options) {
  using enum Change::Kind;
  std::vector<LayerTimes> runs;
  runs.reserve(network.runs.size());
  for (const auto& [before, after] : network.runs)
    runs.push_back({InferencesOf(before), InferencesOf(after)});
  NetworkChange change;
  change.inferences = ChangeOf(name, runs, tests.networks, change.pairs);

  const std::optional<Basis> basis = BasisOf(change, network, options.in_turn);
  const Glance glance =
      basis ? Glance{*basis} : GlanceAtAll(network, options.max_slowdown.value_or(0));
  change.basis = glance.basis;
  if (!basis) change.inferences.kind = glance.kind;
  if (basis == Basis::kTimeUnknown) {
    change.inferences.kind = kUntimed;
    change.inferences.percent.reset();
    change.inferences.range.reset();
  }
  for (std::size_t i = 0; i < network.layers.size(); ++i) {
    std::optional<Change> layer = LayerChange(network, network.layers[i], tests.layers);
    if (!layer) continue;
    if (!basis && layer->kind == kTooFew && layer->percent) layer->kind = glance.layers[i];
    change.layers.push_back(std::move(*layer));
  }
  std::ranges::stable_sort(change.layers, std::greater(),
                           [](const Change& layer) { return std::abs(layer.growth); });
  return change;
}

Gate GateOf(const NetworkChange& network, double limit) {
  const std::optional<Range>& range = network.inferences.range;
  if (network.basis == Basis::kLayersGrew || (range && range->low > limit)) return Gate::kFails;
  if (network.basis == Basis::kWithinLimit || (range && range->high <= limit)) return Gate::kHolds;
  return Gate::kUnknown;
}

void HoldAgainst(double limit, bool has_baseline, Comparison& comparison) {
  const Gate best = comparison.whole ? Gate::kHolds : Gate::kUnknown;
  Gate worst = has_baseline ? best : Gate::kUnknown;
  for (NetworkChange& network : comparison.networks) {
    if (network.inferences.kind == Change::Kind::kNew) continue;
    const Gate gate = std::max(best, GateOf(network, limit));
    network.gate = gate;
    worst = std::max(worst, gate);
  }
  comparison.gate = worst;
}

}  // namespace

Comparison Compare(const Pools& baseline, const Pools& now, const CompareOptions& options) {
  const std::vector<Pool>& before = baseline.pools();
  const std::vector<Pool>& after = now.pools();
  const auto partners = PairNetworks(before, after);
  std::vector<std::optional<PairedNetwork>> paired(after.size());
  std::vector<bool> gone(before.size(), true);
  Tests tests;
  for (std::size_t i = 0; i < after.size(); ++i) {
    if (!partners[i]) continue;
    const Pool& old = before[*partners[i]];
    paired[i].emplace(PairedNetwork{old, after[i], PairLayers(old, after[i]),
                                    PairRuns(old.runs, after[i].runs, options.in_turn)});
    gone[*partners[i]] = false;
    ++tests.networks;
    tests.layers += paired[i]->layers.size();
  }

  Comparison comparison{.options = options,
                        .pairs_for_networks = FewestPairs(tests.networks),
                        .pairs_for_layers = FewestPairs(tests.layers),
                        .notes = baseline.notes(),
                        .whole = baseline.whole() && now.whole()};
  const std::vector<std::string> names = now.Names();
  for (std::size_t i = 0; i < after.size(); ++i) {
    comparison.networks.push_back(paired[i] ? ChangeOf(names[i], *paired[i], tests, options)
                                            : Unpaired(names[i], after[i], Change::Kind::kNew));
  }
  const std::vector<std::string> old_names = baseline.Names();
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (!gone[i]) continue;
    comparison.networks.push_back(
        Unpaired("the baseline's " + old_names[i], before[i], Change::Kind::kGone));
  }
  if (options.max_slowdown) HoldAgainst(*options.max_slowdown, !before.empty(), comparison);
  return comparison;
}

}  // namespace pipecheck::recording
