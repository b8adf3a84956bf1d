// Finds each layer's counterpart in the baseline.
//
// A name that is unique on both sides decides. Layers without a name, or with the same one, are
// paired by their place: the two graphs are aligned as a diff aligns two texts. Where a chain has
// gained a layer, the graph does not tell which is the new one, so backends and times do.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "recording/compare/pools.h"

namespace pipecheck::recording {

// Indexes into each pool's layers.
struct LayerPair {
  std::optional<std::size_t> before{};
  std::optional<std::size_t> after{};
};

// Each layer of either side is in one of them.
std::vector<LayerPair> PairLayers(const Pool& before, const Pool& after);

}  // namespace pipecheck::recording
