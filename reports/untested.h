// A run that broke nothing passes only if it has tested what the user asked for.
#pragma once

#include <string>
#include <vector>

#include "reports/verdict.h"

namespace pipecheck::reports {

// A sentence for each thing that was asked for and not tested, with the cause.
std::vector<std::string> UntestedRequests(const Report& report, const Verdict& verdict);

}  // namespace pipecheck::reports
