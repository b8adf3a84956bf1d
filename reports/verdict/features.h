// The verdict on each feature.
#pragma once

#include <vector>

#include "reports/verdict/verdict.h"

namespace pipecheck::reports {

// Of the peers that the report's rules are about. `verdict` has the verdicts of those rules.
std::vector<FeatureVerdict> JudgeFeatures(const Report& report, const Verdict& verdict);

}  // namespace pipecheck::reports
