#include "reference/timeline/scattered_guids.h"

#include <utility>

namespace pipecheck {

std::uint32_t ScatteredGuids::Add(Guid guid, std::uint32_t value) {
  const std::uint64_t hash = Hash(guid);
  Shard& shard = shards_[hash % kShards];
  if (4 * shard.used >= 3 * shard.slots.size()) Grow(shard);
  Slot& slot = shard.slots[Probe(shard, guid, hash)];
  if (slot.value != 0) return slot.value;
  slot = {guid, value};
  ++shard.used;
  ++size_;
  return 0;
}

void ScatteredGuids::Grow(Shard& shard) const {
  const auto old = std::exchange(shard.slots, std::vector<Slot>(2 * shard.used + 8));
  for (const Slot slot : old) {
    if (slot.value != 0) shard.slots[Probe(shard, slot.guid, Hash(slot.guid))] = slot;
  }
}

}  // namespace pipecheck
