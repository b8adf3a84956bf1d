// A hash table in one array, from which entries can be erased. Its key is drawn anew in each
// process, so that no trace can make GUIDs collide.
#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <utility>
#include <vector>

#include "pipecheck/wire/timeline.h"

namespace pipecheck::recording {

inline std::uint64_t HashKey() {
  static const auto kKey = std::uint64_t{std::random_device()()} << 32 | std::random_device()();
  return kKey;
}

// Add and Erase may move any value.
template <typename Value>
class GuidMap {
 public:
  // Null if the GUID is unknown.
  const Value* Find(Guid guid) const {
    const Slot& slot = slots_[Probe(guid)];
    return slot.used ? &slot.value : nullptr;
  }

  // Gives the GUID's value, and whether it is new. A known GUID keeps the value that it has.
  std::pair<Value&, bool> Add(Guid guid, const Value& value = {}) {
    if (5 * size_ >= 3 * slots_.size()) Grow();
    Slot& slot = slots_[Probe(guid)];
    if (slot.used) return {slot.value, false};
    slot = {guid, value, true};
    ++size_;
    return {slot.value, true};
  }

  void Erase(Guid guid) {
    std::size_t hole = Probe(guid);
    if (!slots_[hole].used) return;
    // Later entries move up, unless that would put them before their home.
    for (std::size_t at = (hole + 1) & mask_; slots_[at].used; at = (at + 1) & mask_) {
      if (((at - Home(slots_[at].guid)) & mask_) < ((at - hole) & mask_)) continue;
      slots_[std::exchange(hole, at)] = slots_[at];
    }
    slots_[hole].used = false;
    --size_;
  }

  // Their order differs from run to run.
  std::vector<std::pair<Guid, Value>> Entries() const {
    std::vector<std::pair<Guid, Value>> entries;
    for (const Slot& slot : slots_) {
      if (slot.used) entries.emplace_back(slot.guid, slot.value);
    }
    return entries;
  }

 private:
  struct Slot {
    Guid guid = 0;
    Value value{};
    bool used = false;
  };

  std::size_t Home(Guid guid) const {
    std::uint64_t hash = (guid ^ key_) * 0x9e3779b97f4a7c15;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
    return hash >> 32 & mask_;
  }

  std::size_t Probe(Guid guid) const {
    std::size_t at = Home(guid);
    while (slots_[at].used && slots_[at].guid != guid) at = (at + 1) & mask_;
    return at;
  }

  [[gnu::noinline]] void Grow() {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
    mask_ = slots_.size() - 1;
    for (const Slot& slot : old) {
      if (slot.used) slots_[Probe(slot.guid)] = slot;
    }
  }

  std::uint64_t key_ = HashKey();
  std::size_t size_ = 0;
  std::size_t mask_ = 7;
  std::vector<Slot> slots_ = std::vector<Slot>(mask_ + 1);
};

}  // namespace pipecheck::recording
