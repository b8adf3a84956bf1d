// The report as people read it.
#pragma once

#include <string>

#include "reports/verdict/verdict.h"

namespace pipecheck::reports {

// Failures come last, next to the summary. The only escape sequences are those of `colour`.
std::string RenderTerminal(const Report& report, const Verdict& verdict, bool colour);

// The features, the caveats and the summary.
std::string RenderLastLines(const Report& report, const Verdict& verdict, bool colour);

}  // namespace pipecheck::reports
