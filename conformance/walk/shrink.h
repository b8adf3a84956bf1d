// Makes a failing walk as short and plain as it can be.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "conformance/walk/walk.h"

namespace pipecheck::conformance {

// Gives the index of the first candidate that still fails. It may try several at once, or give up.
using FirstFailing = std::function<std::optional<std::size_t>(const std::vector<Walk>&)>;

// Drops steps until no more can go. The rest keep their numbers.
Walk DropSteps(Walk walk, const FirstFailing& first_failing);
// The same, and also drops cuts, joins and the ends of long bodies.
Walk Shrink(Walk walk, const FirstFailing& first_failing);

}  // namespace pipecheck::conformance
