#include "recording/summary/comparison.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace pipecheck::recording {
namespace {

// With a wider margin than this, in percent, "no clear change" would mislead.
constexpr double kNoisyMargin = 10;

// One network's runs in all sessions.
struct Pool {
  // The target's name for it, or else those of its layers; and how many such the session loaded
  // before it.
  using Key = std::tuple<std::string, std::vector<std::string>, std::size_t>;

  std::string name{};
  Key key{};
  Durations inferences{};
  std::map<std::string, Durations> layers{};
  const Pool* match = nullptr;

  bool named() const { return !std::get<0>(key).empty(); }
};

std::vector<Pool> PoolsOf(const Summary& summary) {
  std::vector<Pool> pools;
  std::map<Pool::Key, std::size_t> places;
  std::map<std::string, std::size_t> names;
  for (const SessionSummary& session : summary.sessions) {
    std::map<Pool::Key, std::size_t> loads;
    for (const NetworkSummary& network : session.networks) {
      if (!network.inferences.first) continue;
      std::vector<std::string> layers;
      for (const LayerSummary& layer : network.layers) {
        if (!network.named) layers.push_back(layer.name);
      }
      std::ranges::sort(layers);
      Pool::Key key{network.named ? network.name : "", std::move(layers), 0};
      const std::size_t earlier = loads[key]++;
      std::get<2>(key) = earlier;
      const auto [place, is_new] = places.try_emplace(key, pools.size());
      if (is_new) {
        const bool taken = names[network.name]++ > 0;
        pools.push_back(
            {network.name + (taken ? " of pid " + std::to_string(session.session.pid) : ""), key});
      }
      Pool& pool = pools[place->second];
      pool.inferences.Merge(network.inferences.later);
      for (const LayerSummary& layer : network.layers)
        pool.layers[layer.name].Merge(layer.runs.later);
    }
  }
  return pools;
}

// Neither has a name, and they share at least half of the smaller one's layers.
bool Resemble(const Pool& a, const Pool& b) {
  const std::size_t shared = std::ranges::count_if(
      a.layers, [&](const auto& layer) { return b.layers.contains(layer.first); });
  return !a.named() && !b.named() && 2 * shared >= std::min(a.layers.size(), b.layers.size());
}

void Match(std::vector<Pool>& before, std::vector<Pool>& after) {
  const auto pair = [](Pool& a, Pool& b) { a.match = &b, b.match = &a; };
  std::map<Pool::Key, Pool*> by_key;
  for (Pool& pool : before) by_key[pool.key] = &pool;
  for (Pool& pool : after) {
    if (const auto found = by_key.find(pool.key); found != by_key.end()) pair(pool, *found->second);
  }
  // A network whose layers have changed is sought among the first few that are left.
  constexpr std::size_t kSought = 16;
  std::vector<Pool*> left;
  for (Pool& pool : before) {
    if (pool.match == nullptr && left.size() < kSought) left.push_back(&pool);
  }
  for (Pool& pool : after) {
    for (Pool* const other : left) {
      if (!pool.match && !other->match && Resemble(pool, *other)) pair(pool, *other);
    }
  }
}

// Null means that it is not there.
Change ChangeOf(const std::string& name, const Durations* before, const Durations* after) {
  using enum Change::Kind;
  Change change{.name = name,
                .kind = !before  ? kNew
                        : !after ? kGone
                                 : kTooFew,
                .runs_before = before ? before->count() : 0,
                .runs_after = after ? after->count() : 0};
  if (before && before->count() > 0) change.before = before->Median();
  if (after && after->count() > 0) change.after = after->Median();
  if (!before || !after || !change.before || !change.after) return change;

  const double base = std::max(*change.before, 1.0);
  const double percent = 100 * change.growth() / base;
  change.percent = percent;
  if (std::min(change.runs_before, change.runs_after) < kFewestRuns) return change;
  const double margin =
      100 * std::hypot(after->MedianMargin(), before->MedianMargin() * *change.after / base) / base;
  change.margin = margin;
  change.kind = percent > margin        ? kSlower
                : percent < -margin     ? kFaster
                : margin > kNoisyMargin ? kTooNoisy
                                        : kSame;
  return change;
}

NetworkChange ChangeOf(const std::string& name, const Pool* before, const Pool* after) {
  NetworkChange network{
      ChangeOf(name, before ? &before->inferences : nullptr, after ? &after->inferences : nullptr)};
  if (!before || !after) return network;
  std::map<std::string, std::pair<const Durations*, const Durations*>> layers;
  for (const auto& [layer, durations] : before->layers) layers[layer].first = &durations;
  for (const auto& [layer, durations] : after->layers) layers[layer].second = &durations;
  for (const auto& [layer, sides] : layers)
    network.layers.push_back(ChangeOf(layer, sides.first, sides.second));
  std::ranges::stable_sort(network.layers, std::greater(),
                           [](const Change& change) { return std::abs(change.growth()); });
  return network;
}

Gate GateOf(const Change& change, double limit) {
  if (change.percent && *change.percent > limit) return Gate::kFails;
  return change.percent && change.margin && *change.percent + *change.margin <= limit
             ? Gate::kHolds
             : Gate::kUnknown;
}

}  // namespace

Comparison Compare(const Summary& baseline, const Summary& summary,
                   std::optional<double> max_slowdown) {
  std::vector<Pool> before = PoolsOf(baseline);
  std::vector<Pool> after = PoolsOf(summary);
  Match(before, after);
  Comparison comparison{.max_slowdown = max_slowdown,
                        .notes = baseline.notes,
                        .whole = baseline.whole && summary.whole};
  for (const SessionSummary& session : baseline.sessions) {
    for (const auto& [kind, loss] : session.losses.by_kind())
      comparison.notes.push_back(Describe(loss, session.start));
  }
  for (const Pool& pool : after)
    comparison.networks.push_back(ChangeOf(pool.name, pool.match, &pool));
  for (const Pool& pool : before) {
    if (!pool.match)
      comparison.networks.push_back(ChangeOf("the baseline's " + pool.name, &pool, nullptr));
  }
  if (!max_slowdown) return comparison;

  const Gate best = comparison.whole ? Gate::kHolds : Gate::kUnknown;
  Gate worst = before.empty() ? Gate::kUnknown : best;
  for (NetworkChange& network : comparison.networks) {
    if (network.inferences.kind == Change::Kind::kNew) continue;
    const Gate gate = std::max(best, GateOf(network.inferences, *max_slowdown));
    network.gate = gate;
    worst = std::max(worst, gate);
  }
  comparison.gate = worst;
  return comparison;
}

}  // namespace pipecheck::recording
