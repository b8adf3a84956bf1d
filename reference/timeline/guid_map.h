// A table of GUIDs that can forget, for readers that follow an endless timeline in bounded memory.
// GuidTable is the one to use otherwise. It can't erase or hold a larger value, and in return takes
// 4 bytes for a GUID where this takes 32 or more. Whoever includes this links tsl::robin_map.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <tsl/robin_map.h>

#include "pipecheck/wire/timeline.h"
#include "reference/timeline/guid_hash.h"

namespace pipecheck {

// Add and Erase may move any value.
template <typename Value>
class GuidMap {
 public:
  GuidMap() { map_.max_load_factor(kSmallLoad); }

  // Null if the GUID is unknown.
  const Value* Find(Guid guid) const {
    const auto found = map_.find(guid);
    return found != map_.end() ? &found->second : nullptr;
  }

  // Gives the GUID's value, and whether it is new. A known GUID keeps the value that it has.
  std::pair<Value&, bool> Add(Guid guid, const Value& value = {}) {
    if (map_.size() == kSmallSize) map_.max_load_factor(kLargeLoad);
    auto [entry, is_new] = map_.try_emplace(guid, value);
    return {entry.value(), is_new};
  }

  void Erase(Guid guid) { map_.erase(guid); }

  std::size_t size() const { return map_.size(); }
  // Their order differs from run to run.
  std::vector<std::pair<Guid, Value>> Entries() const { return {map_.begin(), map_.end()}; }

 private:
  // Each collision costs a mispredicted branch, so a table is kept sparse while that is cheap.
  static constexpr std::size_t kSmallSize = 50'000;
  static constexpr float kSmallLoad = 0.4F;
  static constexpr float kLargeLoad = 0.75F;

  struct Hash {
    std::size_t operator()(Guid guid) const { return HashGuid(guid ^ key) >> 32; }

    std::uint64_t key = GuidHashKey();
  };

  tsl::robin_map<Guid, Value, Hash> map_;
};

}  // namespace pipecheck
