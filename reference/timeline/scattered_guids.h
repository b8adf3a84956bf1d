// The part of GuidTable for GUIDs that don't count up. Each takes about 21 bytes. A general hash
// map takes more than the 32 that lint may spend, and can't be told to prefetch.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "pipecheck/wire/timeline.h"
#include "reference/timeline/guid_hash.h"

namespace pipecheck {

class ScatteredGuids {
 public:
  // Null if the GUID is unknown. The next Add may move it.
  const std::uint32_t* ValueOf(Guid guid) const;
  std::uint32_t* ValueOf(Guid guid) {
    return const_cast<std::uint32_t*>(std::as_const(*this).ValueOf(guid));
  }
  // 0 if the GUID is unknown.
  std::uint32_t Find(Guid guid) const {
    const std::uint32_t* const value = ValueOf(guid);
    return value != nullptr ? *value : 0;
  }

  struct Added {
    std::uint32_t* value;
    std::uint32_t earlier;  // What Find would have given. Unless that is 0, it stays.
    bool moved;             // Other values are no longer where they were.
  };
  Added Add(Guid guid, std::uint32_t value);

  // Starts to load the buckets that may hold the GUID. They go only to the second-level cache: for
  // all the GUIDs of a packet, that is faster than the first. GCC drops a call of this as one
  // without effect, so it must be inlined.
  [[gnu::always_inline]] void Prefetch(Guid guid) const {
    constexpr std::size_t kUsualReach = 4;
    constexpr int kSecondLevel = 2;
    const std::uint64_t hash = Hash(guid);
    const Shard& shard = shards_[hash % kShards];
    const std::size_t home = shard.HomeOf(hash);
    if (home + kUsualReach > shard.buckets.size()) return;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kUsualReach; ++i)
      __builtin_prefetch(&shard.buckets[home + i], /*rw=*/0, kSecondLevel);
  }

  std::uint64_t size() const { return size_; }

 private:
  static constexpr std::size_t kShards = 64;  // Growing one shard at a time keeps the peak low.
  static constexpr std::uint32_t kSlots = 5;

  // One line of the cache. What does not fit goes into the next.
  struct alignas(64) Bucket {
    std::array<Guid, kSlots> guids;
    std::array<std::uint32_t, kSlots> values;
    std::uint32_t used;

    // At least `used` if it is not here. It has no branch to mispredict.
    std::uint32_t SlotOf(Guid guid) const {
      std::uint32_t matches = 1U << kSlots;
#pragma GCC unroll 5
      for (std::uint32_t i = 0; i < kSlots; ++i) matches |= std::uint32_t{guids[i] == guid} << i;
      return std::countr_zero(matches);
    }
    std::uint32_t& Append(Guid guid, std::uint32_t value) {
      guids[used] = guid;
      return values[used++] = value;
    }
  };
  struct Shard {
    std::vector<Bucket> buckets;
    std::size_t used = 0;

    std::size_t HomeOf(std::uint64_t hash) const { return (hash >> 32) * buckets.size() >> 32; }
    std::size_t After(std::size_t at) const { return at + 1 == buckets.size() ? 0 : at + 1; }
    // The bucket that has the GUID or would get it, and what SlotOf gives there.
    std::pair<std::size_t, std::uint32_t> Probe(Guid guid, std::uint64_t hash) const;
  };

  std::uint64_t Hash(Guid guid) const { return HashGuid(guid ^ key_); }
  void Grow(std::size_t number);

  std::uint64_t key_ = GuidHashKey();
  std::uint64_t size_ = 0;
  std::array<Shard, kShards> shards_;
};

}  // namespace pipecheck
