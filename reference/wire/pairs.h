// The packed (u16 uid, u32 value) pairs of a capture.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "pipecheck/wire/packet.h"

namespace pipecheck::wire {

inline constexpr std::size_t kPairSize = 6;

template <ByteOrder kOrder>
std::uint8_t* StorePairs(std::uint8_t* to, std::span<const CounterValue> values) {
#pragma GCC unroll 4
  for (const CounterValue& pair : values) {
    to = Store(Store(to, pair.uid, kOrder), pair.value, kOrder);
  }
  return to;
}

// Returns the address after the last pair.
inline std::uint8_t* StorePairs(std::uint8_t* to, std::span<const CounterValue> values,
                                ByteOrder order) {
  return order == ByteOrder::kLittle ? StorePairs<ByteOrder::kLittle>(to, values)
                                     : StorePairs<ByteOrder::kBig>(to, values);
}

}  // namespace pipecheck::wire
