// Makes the metadata and counter directories of one valid target. Wherever the specification leaves
// a choice, the dice make it. Names and uids come from small pools, so that targets clash.
#pragma once

#include <string>

#include "conformance/generator/covering_array.h"
#include "pipecheck/wire/packet.h"
#include "reference/dice/dice.h"
#include "reference/wire/layout.h"

namespace pipecheck::conformance {

// 7-bit text of any length up to `longest`, with the characters that get mistaken for syntax.
std::string AnyText(Dice& dice, std::size_t longest);

class DeclarationGenerator {
 public:
  // The row is one of SessionTable.
  DeclarationGenerator(Dice& dice, const Row& row) : dice_(dice), row_(row), salt_(dice.Any()) {}

  Metadata MakeMetadata(bool counters, bool timeline);
  Layout MetadataLayout();
  // A counter that two of these have in common is described alike.
  CounterDirectory MakeDirectory(std::size_t counters);
  Layout DirectoryLayout(const CounterDirectory& directory);
  // Uses the freedoms that no Layout can express. `packet` is an encoded directory.
  void Loosen(Bytes& packet, ByteOrder order);

 private:
  void AddOwners(CounterDirectory& directory);
  CounterRecord MakeCounter(const std::string& name, std::uint64_t identity) const;

  Dice& dice_;
  const Row& row_;
  std::uint64_t salt_;
};

}  // namespace pipecheck::conformance
