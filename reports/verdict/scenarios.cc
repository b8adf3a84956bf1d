#include "reports/verdict/scenarios.h"

#include <algorithm>

namespace pipecheck::reports {
namespace {

// The ids of the rules that count so in that outcome.
std::vector<std::string> RulesWith(Status status, const Outcome& outcome, const Verdict& verdict) {
  std::vector<std::string> ids;
  for (const RuleVerdict& rule : verdict.rules) {
    const auto is_such = [&](const Occurrence& each) {
      return each.outcome == &outcome && each.status == status;
    };
    if (std::ranges::any_of(rule.occurrences, is_such)) ids.push_back(rule.rule->id);
  }
  return ids;
}

ScenarioVerdict JudgeScenario(const CaseInfo& info, const Outcome& outcome, RuleVerdict& own,
                              const Verdict& verdict) {
  if (std::vector<std::string> broken = RulesWith(Status::kFail, outcome, verdict);
      !broken.empty()) {
    if (own.status == Status::kPass) {
      own.status = Status::kSkip;
      own.skip = {Cause::kAfterRule, broken.front()};
    }
    return {&info, Status::kFail, std::move(broken)};
  }
  if (own.status == Status::kPass) return {&info, Status::kPass};
  std::vector<std::string> known = RulesWith(Status::kKnown, outcome, verdict);
  // Another known failure is no excuse for what could not be tested.
  const bool names_a_rule =
      own.skip.cause == Cause::kStoppedBy || own.skip.cause == Cause::kAfterRule;
  const std::string& cause = names_a_rule ? own.skip.detail : own.rule->id;
  if (std::ranges::count(known, cause) != 0) return {&info, Status::kKnown, {cause}};
  return {&info, Status::kSkip, {}, own.skip};
}

}  // namespace

std::string RuleOfScenario(std::string_view case_id) {
  return std::string(kScenarioRule) + std::string(case_id.substr(kScenarioCase.size()));
}

std::vector<ScenarioVerdict> JudgeScenarios(const Report& report, Verdict& verdict) {
  std::vector<ScenarioVerdict> scenarios;
  for (const CaseInfo& info : report.cases) {
    if (!IsScenarioCase(info.id)) continue;
    const auto outcome = std::ranges::find(report.outcomes, info.id, &Outcome::case_id);
    const auto own = std::ranges::find(verdict.rules, RuleOfScenario(info.id),
                                       [](const RuleVerdict& each) { return each.rule->id; });
    if (outcome != report.outcomes.end() && own != verdict.rules.end())
      scenarios.push_back(JudgeScenario(info, *outcome, *own, verdict));
  }
  return scenarios;
}

}  // namespace pipecheck::reports
