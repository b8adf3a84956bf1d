#include "pipecheck/wire/counter_directory.h"

#include <algorithm>

namespace pipecheck {

std::vector<Uid> CounterDirectory::Uids() const {
  std::vector<std::pair<Uid, Uid>> spans;
  for (const CategoryRecord& category : categories) {
    for (const CounterRecord& counter : category.counters) {
      spans.emplace_back(counter.first_uid, counter.last_uid);
    }
  }
  std::ranges::sort(spans);
  std::vector<Uid> uids;
  std::uint32_t next = 0;
  for (const auto& [first, last] : spans) {
    for (next = std::max<std::uint32_t>(next, first); next <= last; ++next) {
      uids.push_back(static_cast<Uid>(next));
    }
  }
  return uids;
}

const CounterRecord* CounterDirectory::Find(Uid uid) const {
  for (const CategoryRecord& category : categories) {
    for (const CounterRecord& counter : category.counters) {
      if (counter.first_uid <= uid && uid <= counter.last_uid) return &counter;
    }
  }
  return nullptr;
}

}  // namespace pipecheck
