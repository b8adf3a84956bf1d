#include "reference/target/selection.h"

#include <algorithm>
#include <limits>

namespace pipecheck::target {

std::vector<Uid> Selection::Valid(const std::vector<Uid>& uids) const {
  std::vector<Uid> valid;
  std::vector<bool> seen(registry_.entries().size());
  for (const Uid uid : uids) {
    if (uid >= seen.size() || seen[uid]) continue;
    seen[uid] = true;
    valid.push_back(uid);
  }
  return valid;
}

void Selection::Replace(const std::vector<Uid>& uids) {
  const auto& entries = registry_.entries();
  // All that may throw comes first, and stopping needs none of it.
  std::vector<Uid> next = uids;
  if (!uids.empty()) {
    sent_.resize(entries.size());
    selected_.resize(entries.size());
  }
  std::vector<CounterRegistry::Entry> to_read;
  for (const Uid uid : uids) {
    if (entries[uid].source->read) to_read.push_back(entries[uid]);
  }
  readings_ = to_read.empty() ? nullptr : std::make_shared<decltype(to_read)>(std::move(to_read));

  if (uids != uids_) ++revision_;
  for (const Uid uid : uids) {
    CounterRegistry::Cell& cell = *entries[uid].cell;
    if (cell.watchers == 0) {
      sent_[uid] = cell.value;
      cell.newly_selected = true;
    }
    ++cell.watchers;
  }
  for (const Uid uid : uids_) --entries[uid].cell->watchers;

  uids_ = std::move(next);
  std::fill(selected_.begin(), selected_.end(), false);
  for (const Uid uid : uids) selected_[uid] = true;
}

CounterValue Selection::Sample(Uid uid) {
  constexpr std::uint64_t kMost = std::numeric_limits<std::uint32_t>::max();
  const CounterRegistry::Entry& entry = registry_.entries()[uid];
  std::uint64_t value = entry.cell->value.load(std::memory_order_relaxed);
  if (entry.delta) {
    if (static_cast<std::int64_t>(value - sent_[uid]) < 0) {
      sent_[uid] = value;  // More was subtracted than added.
      entry.cell->NoteSetback();
    }
    value = std::min(value - sent_[uid], kMost);
    sent_[uid] += value;
  } else {
    sent_[uid] = value;
  }
  return {.uid = uid, .value = static_cast<std::uint32_t>(std::min(value, kMost))};
}

bool Selection::HasChanged(Uid uid) const {
  return registry_.entries()[uid].cell->value.load(std::memory_order_relaxed) != sent_[uid];
}

}  // namespace pipecheck::target
