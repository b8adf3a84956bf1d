// A user's scenarios are cases, each with a rule of its own that belongs to no feature.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/verdict/verdict.h"

namespace pipecheck::reports {

// How their ids begin.
inline constexpr std::string_view kScenarioCase = "scenario-";
inline constexpr std::string_view kScenarioRule = "scenario.";

inline bool IsScenarioCase(std::string_view id) { return id.starts_with(kScenarioCase); }
inline bool IsScenarioRule(std::string_view id) { return id.starts_with(kScenarioRule); }
std::string RuleOfScenario(std::string_view case_id);

// For those that ran. A scenario's rule does not pass if another rule fails in its case, so this
// may change the verdict's rules.
std::vector<ScenarioVerdict> JudgeScenarios(const Report& report, Verdict& verdict);

}  // namespace pipecheck::reports
