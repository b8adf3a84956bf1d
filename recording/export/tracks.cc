#include "recording/export/tracks.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <tuple>

namespace pipecheck::recording {
namespace {

constexpr std::size_t kDeepest = 250;  // Some versions of Perfetto keep the depth in a byte.
constexpr std::size_t kMostStretches = 16'384;
constexpr std::size_t kMostWaiting = 16;

std::uint64_t StartOf(const Bar* bar) { return bar->start; }
std::pair<std::uint64_t, std::uint64_t> ExtentOf(const Bar* bar) { return {bar->start, bar->end}; }

// Calls `use` for each run of two or more neighbours that have the same key.
void ForEachTie(std::span<Bar*> bars, auto key, auto use) {
  for (std::size_t first = 0, end = 0; first < bars.size(); first = end) {
    while (end < bars.size() && key(bars[end]) == key(bars[first])) ++end;
    if (end - first > 1) use(bars.subspan(first, end - first));
  }
}

// Only their links tell which of these lies inside which.
void PutParentsFirst(std::span<Bar*> twins) {
  std::map<std::pair<std::size_t, Guid>, const Bar*> by_entity;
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

// How the bars of one batch are related. It looks that up only if a bar's own parent doesn't tell.
class Tracks::Family {
 public:
  explicit Family(std::span<Bar*> bars) : bars_(bars) {}

  // Whether `entity` is `ancestor`, or descends from it.
  bool LeadsTo(std::optional<EntityKey> entity, const Bar& ancestor) {
    for (std::size_t depth = 0; entity && depth < kDeepest; ++depth) {
      if (*entity == ancestor.key()) return true;
      Index();
      const auto found = parents_.find(*entity);
      entity = found != parents_.end() ? found->second : std::nullopt;
    }
    return false;
  }

  bool HasChildren(const Bar& bar) {
    Index();
    return with_children_.contains(bar.key());
  }

 private:
  void Index() {
    for (const Bar* bar : std::exchange(bars_, {})) {
      parents_.emplace(bar->key(), bar->parent_key());
      if (bar->parent) with_children_.insert(*bar->parent_key());
    }
  }

  std::span<Bar*> bars_;
  std::map<EntityKey, std::optional<EntityKey>> parents_;
  std::set<EntityKey> with_children_;
};

void Tracks::Add(Bar bar) {
  held_.push_back(std::move(bar));
  if (held_.size() == 2 * kHeld) Release(kHeld, true);
}

void Tracks::Finish() {
  Release(held_.size(), false);
  for (auto& [key, track] : tracks_) EndWaits(track, true);
}

void Tracks::Release(std::size_t count, bool more_to_come) {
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
  for (auto& [key, batch] : batches) {
    Track& track = tracks_[key];
    for (const Bar* bar : track.Nest(batch.bars)) track.Remember(*bar, more_to_come);
    ForEachTie(batch.bars, StartOf, StoreInThisOrder);
  }

  std::vector<Bar> rest;
  rest.reserve(held_.size());
  for (std::size_t i = 0; i < held_.size(); ++i) {
    if (released[i]) {
      DrawOrWait(held_[i]);
    } else {
      rest.push_back(std::move(held_[i]));
    }
  }
  held_ = std::move(rest);
  for (const auto& [key, batch] : batches) EndWaits(tracks_[key], false);
}

void Tracks::DrawOrWait(Bar& bar) {
  if (bar.shape != Shape::kNested) return draw_(bar);
  auto& waiting = tracks_[{bar.pid, bar.tid}].waiting;
  const auto found = waiting.find(bar.start);
  if (found == waiting.end()) return draw_(bar);
  Waiting& group = found->second;
  group.bars.insert(group.bars.begin() + group.fresh++, std::move(bar));
}

void Tracks::EndWaits(Track& track, bool all) {
  std::set<std::optional<EntityKey>> parents;
  for (auto entry = track.waiting.begin(); entry != track.waiting.end();) {
    auto& [start, group] = *entry;
    group.fresh = 0;
    if (!all && !track.Covers(start) && group.bars.size() < kDeepest &&
        parents.insert(group.parent).second) {
      ++entry;
      continue;
    }
    for (const Bar& bar : group.bars) draw_(bar);
    entry = track.waiting.erase(entry);
  }
}

bool Tracks::Track::Covers(std::uint64_t time) const {
  const auto after = drawn.lower_bound(time);
  return after != drawn.begin() && std::prev(after)->second.end > time;
}

bool Tracks::Track::IsLate(const Bar& bar) const {
  return Covers(bar.start) || Covers(bar.end) ||
         (drawn.contains(bar.start) && !waiting.contains(bar.start));
}

bool Tracks::Track::EnclosesAStranger(const Bar& bar, Family& family) const {
  std::optional<EntityKey> related;
  for (auto at = drawn.lower_bound(bar.start); at != drawn.end() && at->first < bar.end; ++at) {
    const std::optional<EntityKey>& parent = at->second.parent;
    if (!parent || (parent != related && !family.LeadsTo(parent, bar))) return true;
    related = parent;
  }
  return false;
}

std::vector<Bar*> Tracks::Track::Nest(std::span<Bar*> bars) const {
  std::ranges::sort(bars, {}, [](Bar* bar) { return std::tuple(bar->start, ~bar->end, bar); });
  ForEachTie(bars, ExtentOf, PutParentsFirst);

  Family family(bars);
  std::vector<Bar*> open;
  std::vector<Bar*> outermost;
  const std::uint64_t drawn_until = drawn.empty() ? 0 : drawn.rbegin()->second.end;
  for (Bar* const bar : bars) {
    while (!open.empty() && open.back()->end <= bar->start) open.pop_back();
    const auto in_stranger = [&] {
      return !open.empty() && !family.LeadsTo(bar->parent_key(), *open.back());
    };
    // A lane is flat. So a stranger that holds nothing of its own gives way to one that does.
    while (in_stranger() && family.HasChildren(*bar) && !family.HasChildren(*open.back())) {
      if (!outermost.empty() && outermost.back() == open.back()) outermost.pop_back();
      open.back()->shape = Shape::kApart;
      open.pop_back();
    }
    const bool misfit = in_stranger() || (!open.empty() && bar->end > open.back()->end);
    const bool clashes =
        bar->start < drawn_until && (IsLate(*bar) || EnclosesAStranger(*bar, family));
    if (misfit || clashes || open.size() == kDeepest) {
      bar->shape = Shape::kApart;
      continue;
    }
    if (open.empty() && bar->start < bar->end) outermost.push_back(bar);
    open.push_back(bar);
  }
  return outermost;
}

void Tracks::Track::Remember(const Bar& outermost, bool more_to_come) {
  const std::optional<EntityKey> parent = outermost.parent_key();
  const auto next =
      drawn.erase(drawn.lower_bound(outermost.start), drawn.lower_bound(outermost.end));
  drawn.emplace_hint(next, outermost.start, Stretch{outermost.end, parent});
  if (drawn.size() > kMostStretches) {
    Stretch& first = drawn.begin()->second;
    const auto second = std::next(drawn.begin());
    first.end = second->second.end;
    if (first.parent != second->second.parent) first.parent.reset();
    drawn.erase(second);
  }

  const auto is_sibling = [&](const auto& entry) { return entry.second.parent == parent; };
  if (waiting.contains(outermost.start) || (more_to_come && waiting.size() < kMostWaiting &&
                                            std::ranges::none_of(waiting, is_sibling))) {
    waiting[outermost.start].parent = parent;
  }
}

}  // namespace pipecheck::recording
