// Finds each network's counterpart in the baseline.
//
// They are sought within the program of the same name. A program that only one side has may have
// been renamed, so those are searched together. The same graph comes first, and then the same name
// or the most layers in common.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "recording/compare/pools.h"

namespace pipecheck::recording {

// For each of `after`, its index in `before`.
std::vector<std::optional<std::size_t>> PairNetworks(std::span<const Pool> before,
                                                     std::span<const Pool> after);

}  // namespace pipecheck::recording
