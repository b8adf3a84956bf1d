// Finds the lengths, offsets, counts and ids in a valid packet of a target.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "pipecheck/wire/bytes.h"

namespace pipecheck::conformance {

struct Field {
  enum class Part : std::uint8_t { kWord, kHighHalf, kLowHalf, kByte };

  std::string name;  // "the offset of a counter's name"
  std::size_t at;    // From the start of the packet.
  Part part = Part::kWord;

  std::uint32_t Largest() const;
  std::uint32_t Get(const Bytes& packet, ByteOrder order) const;
  void Set(Bytes& packet, ByteOrder order, std::uint32_t value) const;
};

// Those of its body. Of timeline messages, the first must be a label.
std::vector<Field> FieldsOf(const Bytes& packet, ByteOrder order);

}  // namespace pipecheck::conformance
