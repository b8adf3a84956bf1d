// The part of a player that plays a scenario's own steps: it waits for expectations, runs commands,
// and finds counters by their names.
#pragma once

#include "conformance/player/player.h"
#include "conformance/scenario/scenario.h"

namespace pipecheck::conformance::scenario {

// For PlayOptions. The scenario must outlive what this gives.
ScenarioHooks::Maker StageOf(const Scenario& scenario);

}  // namespace pipecheck::conformance::scenario
