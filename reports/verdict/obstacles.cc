#include "reports/verdict/obstacles.h"

#include <algorithm>
#include <map>
#include <set>

#include "reports/verdict/scenarios.h"

namespace pipecheck::reports {
namespace {

// No reason if one of the rules was tested, or if there are none.
Reason WhyAllSkipped(const std::vector<const RuleVerdict*>& rules) {
  const auto tested = [](const RuleVerdict* rule) { return !rule->skip; };
  return rules.empty() || std::ranges::any_of(rules, tested) ? Reason{} : rules.front()->skip;
}

// Those that it names, and those that the cases which it names are meant for.
std::vector<const RuleVerdict*> RulesOfFilter(const std::string& glob, const Report& report,
                                              const Verdict& verdict) {
  std::vector<const RuleVerdict*> rules;
  for (const RuleVerdict& rule : verdict.rules) {
    const auto asks = [&](const CaseInfo& info) {
      return info.rules.contains(rule.rule->id) && MatchesGlob(glob, info.id);
    };
    if (MatchesGlob(glob, rule.rule->id) || std::ranges::any_of(report.cases, asks))
      rules.push_back(&rule);
  }
  return rules;
}

Reason WhyAdapterWasNoUse(const Report& report, const Verdict& verdict) {
  if (std::ranges::count(report.options, "--adapter", &GivenOption::name) == 0) return {};
  std::vector<const RuleVerdict*> rules;
  for (const RuleVerdict& rule : verdict.rules) {
    const Feature* const feature = FeatureOf(rule.rule->id);
    if (feature != nullptr && feature->name == "values") rules.push_back(&rule);
  }
  const Reason why = WhyAllSkipped(rules);
  // An adapter may be there only for the requests of scenarios.
  return why.cause == Cause::kAdapterLacks && !verdict.scenarios.empty() ? Reason{} : why;
}

}  // namespace

std::vector<Obstacle> Errors(const Report& report, const Verdict& verdict) {
  using enum Obstacle::Kind;
  std::vector<Obstacle> errors;
  std::set<std::string_view> seen;
  for (const Outcome& outcome : report.outcomes) {
    if (outcome.error.empty()) continue;
    if (seen.insert(outcome.error).second) errors.push_back({.kind = kError, .outcome = &outcome});
  }
  const auto skipped = [](const RuleVerdict& rule) { return static_cast<bool>(rule.skip); };
  if (errors.empty() && std::ranges::all_of(verdict.rules, skipped)) {
    errors = UnfinishedCases(report, verdict);
    if (errors.empty()) errors = UntestedRequests(report, verdict);
    if (errors.empty()) errors.push_back({kNothingExercised});
  }
  for (const std::string& glob : report.policy.required) {
    const auto matches = [&](const RuleInfo& rule) { return MatchesGlob(glob, rule.id); };
    if (std::ranges::none_of(report.rules, matches)) errors.push_back({kUnknownRequirement, glob});
  }
  for (const std::string& claim : report.policy.claims) {
    const auto named = [&](const FeatureVerdict& each) { return each.feature->name == claim; };
    if (errors.empty() && std::ranges::none_of(verdict.features, named))
      errors.push_back({kUnknownClaim, claim});
  }
  return errors;
}

std::vector<Obstacle> UnfinishedCases(const Report& report, const Verdict& verdict) {
  std::map<std::pair<Cause, std::string>, std::vector<std::string>> by_reason;
  std::set<std::string_view> begun;
  for (const Outcome& outcome : report.outcomes) {
    begun.insert(outcome.case_id);
    const Reason& reason = outcome.unfinished;
    if (reason && reason.effect() != Effect::kLeftOut && !IsScenarioCase(outcome.case_id))
      by_reason[{reason.cause, reason.detail}].push_back(outcome.case_id);
  }
  if (AsksForAll(report)) {
    for (const CaseInfo& info : report.cases) {
      if (!begun.contains(info.id)) by_reason[{Cause::kNotRun, ""}].push_back(info.id);
    }
  }
  std::vector<Obstacle> obstacles;
  obstacles.reserve(by_reason.size());
  for (auto& [reason, cases] : by_reason) {
    obstacles.push_back({.kind = Obstacle::Kind::kUnfinished,
                         .reason = {reason.first, reason.second},
                         .cases = std::move(cases)});
  }
  for (const ScenarioVerdict& each : verdict.scenarios) {
    if (each.status == Status::kSkip)
      obstacles.push_back({Obstacle::Kind::kScenarioUntested, each.info->id, each.reason});
  }
  return obstacles;
}

std::vector<Obstacle> UntestedRequests(const Report& report, const Verdict& verdict) {
  using enum Obstacle::Kind;
  std::vector<Obstacle> obstacles;
  if (report.shard) return obstacles;  // Another may test it. The merged report is judged again.
  for (const std::string& glob : report.filters) {
    if (const Reason why = WhyAllSkipped(RulesOfFilter(glob, report, verdict)))
      obstacles.push_back({kFilterUntested, glob, why});
  }
  if (const Reason why = WhyAdapterWasNoUse(report, verdict))
    obstacles.push_back({kAdapterUntested, "", why});
  return obstacles;
}

}  // namespace pipecheck::reports
