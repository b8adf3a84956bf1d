// A hash table whose key is drawn anew in each process, so that no trace can make entries collide.
#pragma once

#include <cstdint>
#include <random>
#include <unordered_map>

namespace pipecheck::reports {

class KeyedHash {
 public:
  // Neighbours stay neighbours, which keeps GUIDs that count up in the cache.
  std::size_t operator()(std::uint64_t number) const noexcept {
    std::uint64_t bits = (number >> kNearBits ^ key_) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
    return (bits ^ bits >> 29) + number % (1U << kNearBits);
  }

 private:
  static constexpr unsigned kNearBits = 8;

  static std::uint64_t Key() {
    static const auto kKey = std::uint64_t{std::random_device()()} << 32 | std::random_device()();
    return kKey;
  }

  std::uint64_t key_ = Key();
};

// Its order differs from run to run. Its values never move.
template <typename Value>
using KeyedMap = std::unordered_map<std::uint64_t, Value, KeyedHash>;

}  // namespace pipecheck::reports
