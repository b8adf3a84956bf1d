// What a played scenario has shown.
#pragma once

#include "conformance/player/diagnoser.h"
#include "conformance/scenario/scenario.h"

namespace pipecheck::conformance::scenario {

// Its rule holds only if all its steps were played, and all its expectations and listed rules were
// tested. Findings about the protocol get the line of the step at which they came.
void Conclude(const Scenario& scenario, WalkResult& result);

}  // namespace pipecheck::conformance::scenario
