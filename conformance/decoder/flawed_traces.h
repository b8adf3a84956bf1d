// The flawed sessions that hosts get, as traces for a decoder.
#pragma once

#include <vector>

#include "conformance/golden/golden.h"

namespace pipecheck::conformance {

// Each trace costs a process, so these have only the least and the greatest value of each field.
std::vector<Golden> FlawedTraces();

}  // namespace pipecheck::conformance
