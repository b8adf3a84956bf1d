// Turns the list of steps into entries.
#pragma once

#include "conformance/scenario/scenario.h"

namespace pipecheck::conformance::scenario {

// The scenario has its side already. `counters` is as for ReadScenario. Throws Mistake.
void ReadSteps(const Node& steps, const CounterDirectory* counters, Scenario& scenario);

}  // namespace pipecheck::conformance::scenario
