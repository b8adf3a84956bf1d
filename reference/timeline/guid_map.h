// A table of GUIDs that can forget, for readers that follow an endless timeline in bounded memory.
// GuidTable is the one to use otherwise. It can't erase or hold a larger value, and in return takes
// 4 bytes for a GUID where this takes 32 or more.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "pipecheck/wire/timeline.h"
#include "reference/timeline/guid_hash.h"

namespace pipecheck {

// Add and Erase may move any value.
template <typename Value>
class GuidMap {
 public:
  // Null if the GUID is unknown.
  const Value* Find(Guid guid) const {
    const Slot& slot = slots_[Probe(guid)];
    return slot.used() ? &slot.value : nullptr;
  }

  // Starts to load the memory that holds the GUID. GCC drops a call of it as one without effect,
  // so it must be inlined.
  [[gnu::always_inline]] void Prefetch(Guid guid) const {
    const std::size_t home = Home(guid ^ key_);
    __builtin_prefetch(&slots_[home]);
    __builtin_prefetch(&slots_[(home + 2) & mask_]);
  }

  // Gives the GUID's value, and whether it is new. A known GUID keeps the value that it has.
  std::pair<Value&, bool> Add(Guid guid, const Value& value = {}) {
    if (2 * size_ >= slots_.size()) Grow();
    Slot& slot = slots_[Probe(guid)];
    if (slot.used()) return {slot.value, false};
    slot = {guid ^ key_, value};
    ++size_;
    return {slot.value, true};
  }

  void Erase(Guid guid) {
    std::size_t hole = Probe(guid);
    if (!slots_[hole].used()) return;
    // Later entries move up, unless that would put them before their home.
    for (std::size_t at = (hole + 1) & mask_; slots_[at].used(); at = (at + 1) & mask_) {
      if (((at - Home(slots_[at].keyed)) & mask_) < ((at - hole) & mask_)) continue;
      slots_[std::exchange(hole, at)] = slots_[at];
    }
    slots_[hole].keyed = 0;
    --size_;
  }

  // Their order differs from run to run.
  std::vector<std::pair<Guid, Value>> Entries() const {
    std::vector<std::pair<Guid, Value>> entries;
    for (const Slot& slot : slots_) {
      if (slot.used()) entries.emplace_back(slot.keyed ^ key_, slot.value);
    }
    return entries;
  }

 private:
  // It holds the GUID xor the key, and is free if that is 0. No trace can know the key.
  struct Slot {
    std::uint64_t keyed = 0;
    Value value{};

    bool used() const { return keyed != 0; }
  };

  std::size_t Home(std::uint64_t keyed) const { return HashGuid(keyed) >> 32 & mask_; }

  std::size_t Probe(Guid guid) const {
    std::size_t at = Home(guid ^ key_);
    while (slots_[at].used() && slots_[at].keyed != (guid ^ key_)) at = (at + 1) & mask_;
    return at;
  }

  [[gnu::noinline]] void Grow() {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
    mask_ = slots_.size() - 1;
    for (const Slot& slot : old) {
      if (slot.used()) slots_[Probe(slot.keyed ^ key_)] = slot;
    }
  }

  std::uint64_t key_ = GuidHashKey();
  std::size_t size_ = 0;
  std::size_t mask_ = 7;
  std::vector<Slot> slots_ = std::vector<Slot>(mask_ + 1);
};

}  // namespace pipecheck
