// A comparison as lines of text.
#pragma once

#include <iosfwd>

#include "recording/compare/wording.h"

namespace pipecheck::recording {

// With the `top` layers of each network that changed most.
void Print(const Comparison& comparison, std::ostream& out, std::size_t top = kChangesShown);

}  // namespace pipecheck::recording
