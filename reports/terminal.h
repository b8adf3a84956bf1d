// The report as people read it.
#pragma once

#include <string>

#include "reports/verdict.h"

namespace pipecheck::reports {

// Failures come last, next to the summary. The only escape sequences are those of `colour`.
std::string RenderTerminal(const Report& report, const Verdict& verdict, bool colour);

// The lines before its last, which say what works.
std::string RenderFeatures(const Verdict& verdict, bool colour);

}  // namespace pipecheck::reports
