// Lets libFuzzer's own mutator change a part of a packet.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pipecheck/fuzz/mutator.h"

namespace pipecheck::fuzz {

// For Bytes or a string, which may grow by `room`.
template <typename Buffer>
void MutateBytes(Buffer& buffer, std::size_t room, ByteMutator mutate_bytes) {
  const std::size_t size = buffer.size();
  buffer.resize(size + room);
  buffer.resize(mutate_bytes(reinterpret_cast<std::uint8_t*>(buffer.data()), size, size + room));
}

}  // namespace pipecheck::fuzz
