#include "recording/export/tracks.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <tuple>

namespace pipecheck::recording {
namespace {

constexpr std::size_t kDeepest = 250;  // Some versions of Perfetto keep the depth in a byte.
constexpr std::size_t kMostStretches = 16'384;

using EntityKey = std::pair<std::size_t, Guid>;

bool IsParent(const Bar& parent, const Bar& child) {
  return parent.session == child.session && child.parent == parent.entity;
}

// Calls `use` for each run of two or more neighbours that have the same key.
void ForEachTie(std::span<Bar*> bars, auto key, auto use) {
  for (std::size_t first = 0, end = 0; first < bars.size(); first = end) {
    while (end < bars.size() && key(bars[end]) == key(bars[first])) ++end;
    if (end - first > 1) use(bars.subspan(first, end - first));
  }
}

// Only their links tell which of these lies inside which.
void PutParentsFirst(std::span<Bar*> twins) {
  std::map<EntityKey, const Bar*> by_entity;
  for (const Bar* bar : twins) by_entity[{bar->session, bar->entity}] = bar;
  std::vector<std::pair<std::size_t, Bar*>> by_depth;
  for (Bar* const bar : twins) {
    std::size_t depth = 0;
    for (const Bar* at = bar; at->parent && depth < kDeepest; ++depth) {
      const auto parent = by_entity.find({at->session, *at->parent});
      if (parent == by_entity.end()) break;
      at = parent->second;
    }
    by_depth.emplace_back(depth, bar);
  }
  std::ranges::sort(by_depth);
  for (std::size_t i = 0; i < twins.size(); ++i) twins[i] = by_depth[i].second;
}

// The bars swap their places in memory, which is the order in which they are drawn.
void StoreInThisOrder(std::span<Bar*> bars) {
  std::vector<Bar> ordered;
  for (Bar* const bar : bars) ordered.push_back(std::move(*bar));
  std::ranges::sort(bars);
  for (std::size_t i = 0; i < bars.size(); ++i) *bars[i] = std::move(ordered[i]);
}

}  // namespace

void Tracks::Add(Bar bar) {
  held_.push_back(std::move(bar));
  if (held_.size() == 2 * kHeld) Release(kHeld);
}

void Tracks::Release(std::size_t count) {
  struct Batch {
    std::uint64_t end = 0;
    std::vector<Bar*> bars;
  };
  std::map<std::pair<std::uint32_t, std::uint32_t>, Batch> batches;
  std::vector<bool> released(held_.size());
  for (std::size_t i = 0; i < held_.size(); ++i) {
    Bar& bar = held_[i];
    released[i] = i < count;
    if (bar.shape != Shape::kNested) continue;
    Batch& batch = batches[{bar.pid, bar.tid}];
    if (i < count) batch.end = std::max(batch.end, bar.end);
    if (bar.end > batch.end) continue;
    released[i] = true;
    batch.bars.push_back(&bar);
  }
  for (auto& [track, batch] : batches) Nest(batch.bars, drawn_[track]);

  std::vector<Bar> rest;
  rest.reserve(held_.size());
  for (std::size_t i = 0; i < held_.size(); ++i) {
    if (released[i]) {
      draw_(held_[i]);
    } else {
      rest.push_back(std::move(held_[i]));
    }
  }
  held_ = std::move(rest);
}

void Tracks::Nest(std::span<Bar*> bars, Stretches& drawn) {
  std::ranges::sort(bars, {}, [](Bar* bar) { return std::tuple(bar->start, ~bar->end, bar); });
  ForEachTie(
      bars, [](Bar* bar) { return std::pair(bar->start, bar->end); }, PutParentsFirst);

  const auto is_covered = [&](std::uint64_t time) {
    const auto after = drawn.lower_bound(time);
    return after != drawn.begin() && std::prev(after)->second > time;
  };
  std::vector<const Bar*> open;
  std::vector<const Bar*> outermost;
  std::set<EntityKey> apart;
  for (Bar* const bar : bars) {
    while (!open.empty() && open.back()->end <= bar->start) open.pop_back();
    // It must not cross another, lie inside its own child, or seem to be a stranger's child.
    const bool misfit =
        !open.empty() && (bar->end > open.back()->end || IsParent(*bar, *open.back()) ||
                          (bar->parent && apart.contains({bar->session, *bar->parent})));
    if (misfit || open.size() == kDeepest || is_covered(bar->start) || is_covered(bar->end)) {
      bar->shape = Shape::kApart;
      if (misfit) apart.emplace(bar->session, bar->entity);
      continue;
    }
    if (open.empty() && bar->start < bar->end) outermost.push_back(bar);
    open.push_back(bar);
  }

  for (const Bar* bar : outermost) {
    const auto next = drawn.erase(drawn.lower_bound(bar->start), drawn.lower_bound(bar->end));
    drawn.emplace_hint(next, bar->start, bar->end);
  }
  while (drawn.size() > kMostStretches) {
    const auto second = std::next(drawn.begin());
    drawn.begin()->second = second->second;
    drawn.erase(second);
  }
  ForEachTie(
      bars, [](Bar* bar) { return bar->start; }, StoreInThisOrder);
}

}  // namespace pipecheck::recording
