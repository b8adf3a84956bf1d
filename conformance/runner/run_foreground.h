// Runs one case with the program on this process's terminal, so that it can be a debugger.
#pragma once

#include "conformance/runner/run_cases.h"

namespace pipecheck::conformance {

// There is no limit on the time that the program takes to start. Ctrl-C goes to the program alone.
reports::Outcome RunInForeground(const process::RunOptions& options, const Case& test_case,
                                 const CaseRunner& run, process::Progress& progress);

}  // namespace pipecheck::conformance
