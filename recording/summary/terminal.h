// A summary as lines of text.
#pragma once

#include <iosfwd>

#include "recording/summary/summary.h"

namespace pipecheck::recording {

// With the `top` slowest layers of each network.
void Print(const Summary& summary, std::ostream& out, std::size_t top = kAllLayers);

}  // namespace pipecheck::recording
