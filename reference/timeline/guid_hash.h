// The hash of a GUID. Its key is drawn anew in each process, so that no peer and no trace can
// choose GUIDs that collide.
#pragma once

#include <cstdint>
#include <random>

namespace pipecheck {

inline std::uint64_t GuidHashKey() {
  static const auto kKey = std::uint64_t{std::random_device()()} << 32 | std::random_device()();
  return kKey;
}

// `keyed` is the GUID xor the key.
constexpr std::uint64_t HashGuid(std::uint64_t keyed) {
  std::uint64_t hash = keyed * 0x9e3779b97f4a7c15;
  hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
  return hash ^ hash >> 29;
}

}  // namespace pipecheck
