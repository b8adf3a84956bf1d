// The part of GuidTable for GUIDs that don't count up. Each takes 16 to 24 bytes.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "pipecheck/wire/timeline.h"
#include "reference/timeline/guid_hash.h"

namespace pipecheck {

class ScatteredGuids {
 public:
  // 0 if the GUID is unknown.
  std::uint32_t Find(Guid guid) const {
    const std::uint64_t hash = Hash(guid);
    const Shard& shard = shards_[hash % kShards];
    return shard.used == 0 ? 0 : shard.slots[Probe(shard, guid, hash)].value;
  }
  // Null if the GUID is unknown. The next Add may move it.
  std::uint32_t* ValueOf(Guid guid) {
    const std::uint64_t hash = Hash(guid);
    Shard& shard = shards_[hash % kShards];
    if (shard.used == 0) return nullptr;
    std::uint32_t& value = shard.slots[Probe(shard, guid, hash)].value;
    return value != 0 ? &value : nullptr;
  }
  // Gives what Find would, and stores `value` only if that is 0.
  std::uint32_t Add(Guid guid, std::uint32_t value);

  // Starts to load the memory that holds the GUID. GCC drops a call of it as one without effect,
  // so it must be inlined.
  [[gnu::always_inline]] void Prefetch(Guid guid) const {
    const std::uint64_t hash = Hash(guid);
    const Shard& shard = shards_[hash % kShards];
    const std::size_t home = Home(shard, hash);
    __builtin_prefetch(shard.slots.data() + home);
    __builtin_prefetch(shard.slots.data() + std::min(home + kUsualProbe, shard.slots.size()));
  }

  std::uint64_t size() const { return size_; }

 private:
  static constexpr std::size_t kShards = 256;  // Growing one shard at a time keeps the peak low.
  static constexpr std::size_t kUsualProbe = 5;

#pragma pack(push, 4)
  struct Slot {
    Guid guid;
    std::uint32_t value;
  };
#pragma pack(pop)
  struct Shard {
    std::vector<Slot> slots;
    std::size_t used = 0;
  };

  std::uint64_t Hash(Guid guid) const { return HashGuid(guid ^ key_); }
  static std::size_t Home(const Shard& shard, std::uint64_t hash) {
    return (hash >> 32) * shard.slots.size() >> 32;
  }
  static std::size_t Probe(const Shard& shard, Guid guid, std::uint64_t hash) {
    std::size_t at = Home(shard, hash);
    while (shard.slots[at].guid != guid && shard.slots[at].value != 0) {
      if (++at == shard.slots.size()) at = 0;
    }
    return at;
  }
  void Grow(Shard& shard) const;

  std::uint64_t key_ = GuidHashKey();
  std::uint64_t size_ = 0;
  std::array<Shard, kShards> shards_;
};

}  // namespace pipecheck
