// Serves a read from bytes that a connection has kept back.
#pragma once

#include <algorithm>
#include <span>

#include "pipecheck/transport/connection.h"

namespace pipecheck::conformance {

// Moves as much of the start of `kept` as fits.
inline IoResult TakeBytes(Bytes& kept, std::span<std::uint8_t> buffer) {
  const std::size_t size = std::min(buffer.size(), kept.size());
  std::copy_n(kept.begin(), size, buffer.begin());
  kept.erase(kept.begin(), kept.begin() + static_cast<std::ptrdiff_t>(size));
  return {.size = size};
}

}  // namespace pipecheck::conformance
