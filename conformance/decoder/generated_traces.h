// Traces for decoders that are made when they are needed: the valid and the flawed sessions that
// hosts get too.
#pragma once

#include <vector>

#include "conformance/generator/dimensions.h"
#include "conformance/golden/golden.h"

namespace pipecheck::conformance {

// Those of the kind kGenerated have no files. Their traces come from RecipesOf.
std::vector<Golden> GeneratedTraces();

struct Recipe {
  enum class Size : std::uint8_t { kUsual, kLarge, kLong };

  Row row;  // Of SessionTable.
  std::uint64_t seed;
  Size size = Size::kUsual;
};

std::vector<Recipe> RecipesOf(const Golden& golden);
std::vector<Bytes> PacketsOf(const Recipe& recipe);
// With their meaning.
GoldenFile FileOf(const std::vector<Bytes>& packets, const Row& row);

}  // namespace pipecheck::conformance
