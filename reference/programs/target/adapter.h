// The target's side of the adapter protocol in docs/targets.md.
#pragma once

#include <iosfwd>

#include "pipecheck/target/profiler.h"

namespace pipecheck::target {

// Answers requests until the input ends. Throws std::runtime_error for a line over 1 MiB.
void ServeAdapter(Profiler& profiler, std::istream& in, std::ostream& out);

}  // namespace pipecheck::target
