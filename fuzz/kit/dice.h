// The random choices of one mutation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <random>

#include "pipecheck/fuzz/mutator.h"

namespace pipecheck::fuzz {

class Dice {
 public:
  explicit Dice(std::uint32_t seed, ByteMutator mutate_bytes = nullptr)
      : engine_(seed), mutate_bytes_(mutate_bytes) {}

  // Unlike a standard distribution, it gives the same numbers with every standard library.
  std::size_t Below(std::size_t limit) { return (engine_() >> 4) % limit; }
  bool OneIn(std::size_t count) { return Below(count) == 0; }

  template <typename Range>
  auto& Pick(Range& range) {
    return range[Below(std::size(range))];
  }

  // A position before, between or after the elements.
  template <typename Range>
  auto Gap(Range& range) {
    return range.begin() + static_cast<std::ptrdiff_t>(Below(range.size() + 1));
  }

  // For Bytes or a string, which may grow by `room`.
  template <typename Buffer>
  void MutateBytes(Buffer& buffer, std::size_t room) {
    const std::size_t size = buffer.size();
    buffer.resize(size + room);
    buffer.resize(mutate_bytes_(reinterpret_cast<std::uint8_t*>(buffer.data()), size, size + room));
  }

 private:
  std::minstd_rand engine_;
  ByteMutator mutate_bytes_;
};

}  // namespace pipecheck::fuzz
