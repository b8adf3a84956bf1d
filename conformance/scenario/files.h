// Finds and reads the scenarios that a user names, and those of pipecheck's own cases.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "conformance/scenario/scenario.h"

namespace pipecheck::conformance::scenario {

using Scenarios = std::vector<std::shared_ptr<const Scenario>>;

// Each path is a file, or a folder in which the .yaml and .yml files for that side count, at any
// depth. `counters` is as for ReadScenario. Throws std::runtime_error for a mistake in any file,
// for a path that gives no scenario, and for two files with one id.
Scenarios LoadScenarios(const std::vector<std::string>& paths, Side side,
                        const CounterDirectory* counters = nullptr);

// That of built_in/ID.yaml. It lasts as long as the program.
const Scenario& BuiltInScenario(std::string_view id);

}  // namespace pipecheck::conformance::scenario
