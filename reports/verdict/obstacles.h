// What keeps a run from having a verdict. `verdict` has those of the rules and the features.
#pragma once

#include <vector>

#include "reports/verdict/verdict.h"

namespace pipecheck::reports {

// The program could not be judged at all, or the user asked for something that does not exist.
std::vector<Obstacle> Errors(const Report& report, const Verdict& verdict);

// One for each reason why cases that the user asked for did not run to their end.
std::vector<Obstacle> UnfinishedCases(const Report& report, const Verdict& verdict);

// One for each --filter, and for --adapter, that led to no test.
std::vector<Obstacle> UntestedRequests(const Report& report, const Verdict& verdict);

}  // namespace pipecheck::reports
