// Mutates a stream of packets so that it mostly stays one: lengths and offsets are mended.
// docs/fuzzing.md shows how to put it under libFuzzer.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pipecheck/wire/bytes.h"

namespace pipecheck::fuzz {

// Changes `size` bytes in place and returns their new number, as LLVMFuzzerMutate does.
using ByteMutator = std::size_t (*)(std::uint8_t* data, std::size_t size, std::size_t max_size);

// Both take any bytes, and give at most `max_size`. The same arguments give the same result.
// New packets are mostly of the side that sent the old ones, and in their byte order.
Bytes Mutate(ByteView stream, std::size_t max_size, std::uint32_t seed, ByteMutator mutate_bytes);
// Puts a run of the packets of `donor` among those of `stream`.
Bytes CrossOver(ByteView stream, ByteView donor, std::size_t max_size, std::uint32_t seed);

}  // namespace pipecheck::fuzz
