#include "reference/timeline/scattered_guids.h"

#include <sys/mman.h>

#include <cmath>
#include <memory>
#include <utility>

namespace pipecheck {
namespace {

// Each look-up lands on another page, and the processor remembers where only a few thousand are.
void AskForHugePages(void* start, std::size_t size) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  if (std::align(kHugePage, kHugePage, start, size) != nullptr)
    madvise(start, size / kHugePage * kHugePage, MADV_HUGEPAGE);
}

}  // namespace

inline std::pair<std::size_t, std::uint32_t> ScatteredGuids::Shard::Probe(
    Guid guid, std::uint64_t hash) const {
  for (std::size_t at = HomeOf(hash);; at = After(at)) {
    const std::uint32_t slot = buckets[at].SlotOf(guid);
    if (buckets[at].used < kSlots || slot < kSlots) return {at, slot};
  }
}

const std::uint32_t* ScatteredGuids::ValueOf(Guid guid) const {
  const std::uint64_t hash = Hash(guid);
  const Shard& shard = shards_[hash % kShards];
  if (shard.used == 0) return nullptr;
  const auto [at, slot] = shard.Probe(guid, hash);
  return slot < shard.buckets[at].used ? &shard.buckets[at].values[slot] : nullptr;
}

ScatteredGuids::Added ScatteredGuids::Add(Guid guid, std::uint32_t value) {
  const std::uint64_t hash = Hash(guid);
  Shard& shard = shards_[hash % kShards];
  const bool full = 5 * shard.used >= 4 * kSlots * shard.buckets.size();
  if (full) Grow(hash % kShards);
  const auto [at, slot] = shard.Probe(guid, hash);
  Bucket& bucket = shard.buckets[at];
  if (slot < bucket.used) return {&bucket.values[slot], bucket.values[slot], full};
  ++shard.used;
  ++size_;
  return {&bucket.Append(guid, value), 0, full};
}

// Each shard has sizes of its own, so that they are never all half empty at once.
void ScatteredGuids::Grow(std::size_t number) {
  Shard& shard = shards_[number];
  constexpr double kGrowth = 1.7;
  double exact = std::pow(kGrowth, static_cast<double>(number) / kShards);
  while (static_cast<std::size_t>(exact) <= shard.buckets.size()) exact *= kGrowth;
  const auto size = static_cast<std::size_t>(exact);
  std::vector<Bucket> buckets;
  buckets.reserve(size);
  AskForHugePages(buckets.data(), size * sizeof(Bucket));
  buckets.resize(size);
  for (const Bucket& old : std::exchange(shard.buckets, std::move(buckets))) {
    for (std::uint32_t slot = 0; slot < old.used; ++slot) {
      std::size_t at = shard.HomeOf(Hash(old.guids[slot]));
      while (shard.buckets[at].used == kSlots) at = shard.After(at);
      shard.buckets[at].Append(old.guids[slot], old.values[slot]);
    }
  }
}

}  // namespace pipecheck
