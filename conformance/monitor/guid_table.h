// Remembers 32 bits for each GUID.
#pragma once

#include <cstdint>
#include <vector>

#include "pipecheck/wire/timeline.h"

namespace pipecheck::conformance {

// GUIDs that count up from 0 cost 4 bytes each. Others go into a hash table whose key is drawn
// anew in each process, so that no recording can make them collide.
class GuidTable {
 public:
  GuidTable();

  // 0 if the GUID is unknown.
  std::uint32_t Find(Guid guid) const {
    const std::uint32_t value = guid < dense_size_ ? pages_[guid / kPage][guid % kPage] : 0;
    return value != 0 || guid < lowest_hashed_ ? value : FindHashed(guid);
  }
  // The GUID is unknown, and `value` is not 0.
  void Add(Guid guid, std::uint32_t value);

 private:
  static constexpr std::size_t kPage = 4096;
  static constexpr std::size_t kShards = 256;  // Growing one shard at a time keeps the peak low.

  struct [[gnu::packed]] Slot {
    Guid guid;
    std::uint32_t value;
  };
  struct Shard {
    std::vector<Slot> slots;
    std::size_t used = 0;
  };

  std::uint64_t Hash(Guid guid) const;
  std::uint32_t FindHashed(Guid guid) const;
  static std::size_t Probe(const Shard& shard, Guid guid, std::uint64_t hash);

  std::vector<std::vector<std::uint32_t>> pages_;
  std::uint64_t dense_size_ = 0;
  std::uint64_t dense_count_ = 0;
  Guid lowest_hashed_ = ~Guid{0};
  std::uint64_t key_;
  std::vector<Shard> shards_{kShards};
};

}  // namespace pipecheck::conformance
