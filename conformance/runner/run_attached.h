// Runs cases, one after another, against a program that someone else starts.
#pragma once

#include <string>
#include <vector>

#include "conformance/runner/run_cases.h"

namespace pipecheck::conformance {

// Plays as many of the cases as it can in one session, and gives their outcomes.
using SessionRunner =
    std::function<std::vector<reports::Outcome>(std::span<const Case* const>, process::Subject&)>;

// Gives an outcome for each case, unless an error ends the run. A case that may not or can't be run
// skips its rules. What the user should know is added to `notes`. A target that is not restarted
// may never connect again, so its first connection goes to `run_together`.
std::vector<reports::Outcome> RunAttached(const process::RunOptions& options,
                                          std::vector<const Case*> cases, const CaseRunner& run,
                                          const SessionRunner& run_together,
                                          process::Progress& progress,
                                          std::vector<std::string>& notes,
                                          const IsLast& is_last = {});

}  // namespace pipecheck::conformance
