// The verdict on each feature.
#pragma once

#include <vector>

#include "reports/verdict.h"

namespace pipecheck::reports {

// Of the peers that the report's rules are about. `verdict` has the verdicts of those rules.
std::vector<FeatureVerdict> JudgeFeatures(const Report& report, const Verdict& verdict);

std::string_view NameOf(Peer peer);
std::string_view NameOf(FeatureStatus status);
// "timeline", or "host timeline" in a report about both sides.
std::string TitleOf(const FeatureVerdict& feature, const Verdict& verdict);
// What follows the status: the broken rules, or the reason. Printable, and may be empty.
std::string DetailsOf(const FeatureVerdict& feature);

}  // namespace pipecheck::reports
