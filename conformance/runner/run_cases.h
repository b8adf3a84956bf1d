// Runs cases against a program: side by side, each in a worker with a copy of its own, or in turn.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "conformance/cases/case.h"
#include "conformance/runner/launcher.h"
#include "process/progress.h"
#include "reports/verdict/outcome.h"

namespace pipecheck::conformance {

// Called in the worker.
using CaseRunner =
    std::function<reports::Outcome(const Case& test_case, process::Subject& subject)>;
// Whether the run is to end with this outcome.
using IsLast = std::function<bool(const reports::Outcome&)>;

// Starts them in the order given, and gives their outcomes as they ended. The first outcome with an
// error ends the run, since the other cases would only repeat it. Throws Interrupted.
std::vector<reports::Outcome> RunCases(const Launcher& launcher, std::span<const Case* const> cases,
                                       const CaseRunner& run, Duration case_limit,
                                       process::Progress& progress, const IsLast& is_last = {});

}  // namespace pipecheck::conformance
