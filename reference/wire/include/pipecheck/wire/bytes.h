// Bytes, and integers in either byte order. Nothing on the wire is aligned.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace pipecheck {

using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;

// The target is the profiled program; the host collects its data.
enum class Side : std::uint8_t { kTarget, kHost };

enum class ByteOrder : std::uint8_t { kLittle, kBig };

inline constexpr ByteOrder kNativeOrder =
    std::endian::native == std::endian::big ? ByteOrder::kBig : ByteOrder::kLittle;

// Converts between the machine's order and `order`.
template <std::unsigned_integral T>
constexpr T InOrder(T value, ByteOrder order) {
  if (order == kNativeOrder) return value;
  if constexpr (sizeof(T) == 2) return __builtin_bswap16(value);
  if constexpr (sizeof(T) == 4) return __builtin_bswap32(value);
  if constexpr (sizeof(T) == 8) return __builtin_bswap64(value);
  return value;
}

template <std::unsigned_integral T>
T Load(const std::uint8_t* from, ByteOrder order) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return InOrder(value, order);
}

// Returns the address after the value.
template <std::unsigned_integral T>
std::uint8_t* Store(std::uint8_t* to, T value, ByteOrder order) {
  value = InOrder(value, order);
  std::memcpy(to, &value, sizeof value);
  return to + sizeof value;
}

template <std::unsigned_integral T>
void Append(Bytes& out, T value, ByteOrder order) {
  out.resize(out.size() + sizeof value);
  Store(out.data() + out.size() - sizeof value, value, order);
}

}  // namespace pipecheck
