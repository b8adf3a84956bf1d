// Runs cases, one after another, against a program that someone else starts.
#pragma once

#include <string>
#include <vector>

#include "conformance/runner/run_cases.h"

namespace pipecheck::conformance {

// Gives an outcome for each case, unless an error ends the run. A case that may not or can't be run
// skips its rules. What the user should know is added to `notes`.
std::vector<reports::Outcome> RunAttached(const RunOptions& options, std::vector<const Case*> cases,
                                          const CaseRunner& run, Progress& progress,
                                          std::vector<std::string>& notes,
                                          const IsLast& is_last = {});

}  // namespace pipecheck::conformance
