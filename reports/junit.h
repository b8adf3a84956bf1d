// The report as JUnit XML, for CI servers.
#pragma once

#include <string>

#include "reports/verdict/verdict.h"

namespace pipecheck::reports {

// One test case for each rule. A warning passes, with its text as output; a known failure is
// skipped. The file holds a failure or an error exactly when the exit code is not 0.
std::string RenderJunit(const Report& report, const Verdict& verdict);

}  // namespace pipecheck::reports
