// Seeded choices. The engine's output is fixed by the standard and the distributions' is not, so
// they are not used: a seed means the same with every compiler.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>
#include <vector>

#include "pipecheck/wire/bytes.h"

namespace pipecheck {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}
  Dice(std::uint64_t seed, std::uint64_t session) : Dice(seed * 0x9e3779b97f4a7c15 + session) {}

  std::uint64_t Any() { return engine_(); }
  std::uint32_t Below(std::size_t limit) { return static_cast<std::uint32_t>(Any() % limit); }
  bool OneIn(std::size_t count) { return Below(count) == 0; }
  bool Chance(double chance) { return static_cast<double>(Any() >> 11) < chance * 0x1p53; }
  // From 1 to `most`, or 0 if that is 0.
  std::uint64_t UpTo(std::uint64_t most) { return most == 0 ? 0 : Any() % most + 1; }

  template <typename T>
  T OneOf(std::initializer_list<T> choices) {
    return choices.begin()[Below(choices.size())];
  }

  template <typename Range>
  auto& Pick(Range& range) {
    return range[Below(std::size(range))];
  }

  // A position before, between or after the elements.
  template <typename Range>
  auto Gap(Range& range) {
    return range.begin() + static_cast<std::ptrdiff_t>(Below(range.size() + 1));
  }

  template <typename T>
  void Shuffle(std::vector<T>& items) {
    for (std::size_t left = items.size(); left > 1; --left)
      std::swap(items[left - 1], items[Below(left)]);
  }

  Bytes Noise(std::size_t size) {
    Bytes bytes(size);
    std::ranges::generate(bytes, [&] { return static_cast<std::uint8_t>(Any()); });
    return bytes;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace pipecheck
