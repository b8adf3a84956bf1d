#include "conformance/monitor/declared_counters.h"

#include <algorithm>

namespace pipecheck::conformance {

std::vector<Uid> AsSet(std::vector<Uid> uids) {
  std::ranges::sort(uids);
  uids.erase(std::unique(uids.begin(), uids.end()), uids.end());
  return uids;
}

void DeclaredCounters::Replace(const CounterDirectory& directory) {
  ++directories_;
  limits_.clear();
  for (const SetRecord& set : directory.sets) {
    if (set.uid != 0) limits_[set.uid] = set.count;
  }
  std::vector<const CounterRecord*> counters;
  for (const CategoryRecord& category : directory.categories) {
    for (const CounterRecord& counter : category.counters) counters.push_back(&counter);
  }
  // In order, so that overlapping spans cost no more than one pass over the uids.
  std::ranges::sort(counters, {}, &CounterRecord::first_uid);
  std::size_t next = 0;
  for (const CounterRecord* counter : counters) {
    for (next = std::max<std::size_t>(next, counter->first_uid); next <= counter->last_uid;
         ++next) {
      entries_[next] = {directories_, counter->set};
    }
  }
}

std::vector<Uid> DeclaredCounters::Binding(const std::vector<Uid>& uids,
                                           const std::vector<Uid>& other) const {
  std::map<Uid, std::size_t> asked;
  for (const Uid uid : uids) {
    if (Has(uid)) ++asked[entries_.Get(uid).set];
  }
  for (const Uid uid : limits_.empty() ? std::vector<Uid>{} : other) {
    if (Has(uid)) ++asked[entries_.Get(uid).set];
  }
  std::vector<Uid> binding = uids;
  std::erase_if(binding, [&](Uid uid) {
    if (!Has(uid)) return true;
    const auto limit = limits_.find(entries_.Get(uid).set);
    return limit != limits_.end() && asked[limit->first] > limit->second;
  });
  return binding;
}

std::vector<Uid> DeclaredCounters::WithinSetLimits(const std::vector<Uid>& uids) const {
  std::map<Uid, std::size_t> taken;
  std::vector<Uid> chosen;
  for (const Uid uid : uids) {
    if (!Has(uid)) continue;
    const auto limit = limits_.find(entries_.Get(uid).set);
    // Arm NN writes a count of 0 for a set whose count was not given.
    const bool limited = limit != limits_.end() && limit->second != 0;
    if (limited && taken[limit->first] == limit->second) continue;
    if (limited) ++taken[limit->first];
    chosen.push_back(uid);
  }
  return chosen;
}

}  // namespace pipecheck::conformance
