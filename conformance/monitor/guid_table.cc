#include "conformance/monitor/guid_table.h"

#include <algorithm>
#include <random>
#include <utility>

namespace pipecheck::conformance {

GuidTable::GuidTable() {
  static const std::uint64_t kKey =
      std::uint64_t{std::random_device()()} << 32 | std::random_device()();
  key_ = kKey;
}

std::uint64_t GuidTable::Hash(Guid guid) const {
  std::uint64_t hash = (guid ^ key_) * 0x9e3779b97f4a7c15;
  hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
  return hash ^ hash >> 29;
}

std::size_t GuidTable::Probe(const Shard& shard, Guid guid, std::uint64_t hash) {
  std::size_t at = (hash >> 32) * shard.slots.size() >> 32;
  while (shard.slots[at].value != 0 && shard.slots[at].guid != guid) {
    if (++at == shard.slots.size()) at = 0;
  }
  return at;
}

std::uint32_t GuidTable::FindHashed(Guid guid) const {
  const std::uint64_t hash = Hash(guid);
  const Shard& shard = shards_[hash % kShards];
  return shard.used == 0 ? 0 : shard.slots[Probe(shard, guid, hash)].value;
}

void GuidTable::Add(Guid guid, std::uint32_t value) {
  if (guid < 2 * dense_count_ + 16 * kPage) {
    for (; dense_size_ <= guid; dense_size_ += kPage) pages_.emplace_back(kPage);
    pages_[guid / kPage][guid % kPage] = value;
    ++dense_count_;
    return;
  }
  lowest_hashed_ = std::min(lowest_hashed_, guid);
  const std::uint64_t hash = Hash(guid);
  Shard& shard = shards_[hash % kShards];
  if (4 * ++shard.used > 3 * shard.slots.size()) {
    const auto old = std::exchange(shard.slots, std::vector<Slot>(2 * shard.used + 6));
    for (const Slot slot : old) {
      if (slot.value != 0) shard.slots[Probe(shard, slot.guid, Hash(slot.guid))] = slot;
    }
  }
  shard.slots[Probe(shard, guid, hash)] = {guid, value};
}

}  // namespace pipecheck::conformance
