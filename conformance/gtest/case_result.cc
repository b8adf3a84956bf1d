#include "conformance/gtest/case_result.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "conformance/scenario/scenario.h"
#include "reports/verdict/scenarios.h"
#include "reports/verdict/verdict.h"

namespace pipecheck::gtest {
namespace {

std::string Explain(const conformance::Rule& rule, const reports::Finding& finding) {
  std::string text =
      fmt::format("{} ({})   {}\n", rule.id,
                  rule.level == reports::Level::kMust ? "MUST" : "SHOULD", rule.text);
  if (!finding.context.empty()) text += finding.context + "\n";
  // These two may quote the peer.
  text += fmt::format("Expected: {:?}\n  Actual: {:?}\n", finding.expected, finding.actual);
  if (!finding.hint.empty()) {
    text += finding.hint + "\n";
  } else if (!UsualCause(rule).empty()) {
    text += fmt::format("Usual cause: {}\n", UsualCause(rule));
  }
  if (const auto& place = finding.place) {
    text += fmt::format(
        "At byte {} of the {}'s stream, {}.\n", place->offset,
        place->sender == Side::kTarget ? "target" : "host",
        place->hang_up ? "where it hung up" : fmt::format("in its packet {}", place->packet));
  }
  return text;
}

// A run of only these cases.
reports::Report ReportOf(Side side, std::vector<reports::Outcome> outcomes,
                         const Options& options) {
  reports::Report report{.policy = PolicyOf(options), .outcomes = std::move(outcomes)};
  for (const conformance::Rule* rule : conformance::Catalogue()) {
    if (rule->side == side && rule->needs != conformance::Needs::kDecoder)
      report.rules.push_back(Describe(*rule));
  }
  for (const conformance::Case& each : conformance::CasesFor(side)) {
    if (std::ranges::count(report.outcomes, each.id, &reports::Outcome::case_id) == 0) continue;
    reports::CaseInfo& info = report.cases.emplace_back(reports::CaseInfo{std::string(each.id)});
    for (const conformance::Rule* rule : each.rules) info.rules.emplace(rule->id);
    report.filters.push_back(info.id);
  }
  return report;
}

std::string WhyNot(const reports::FeatureVerdict& feature, const Options& options) {
  const std::string claim = fmt::format("{} is claimed, but ", feature.feature->name);
  if (!feature.failures.empty()) return claim + feature.failures.front() + " is broken.";
  if (!feature.known.empty()) return claim + feature.known.front() + " is a known failure.";
  const conformance::Rule* const rule = conformance::FindRule(feature.skipped_rule);
  const bool needs_adapter =
      !options.adapter && rule != nullptr && rule->needs == conformance::Needs::kAdapter;
  return claim + fmt::format("{} was not tested: {:?}",
                             feature.skipped_rule.empty() ? "it" : feature.skipped_rule,
                             needs_adapter ? "it needs Options::adapter" : WordsOf(feature.reason));
}

void AddObstacle(const reports::Obstacle& obstacle, CaseResult& result) {
  using enum reports::Obstacle::Kind;
  const std::string why =
      obstacle.kind == kError ? obstacle.outcome->error : WordsOf(obstacle.reason);
  if (obstacle.kind == kError || obstacle.kind == kUnfinished ||
      obstacle.kind == kScenarioUntested) {
    result.failures.push_back(fmt::format("No verdict: {:?}", why));
  } else {
    result.skip_reason = fmt::format("Nothing was put to the test: {:?}", why);
  }
}

}  // namespace

reports::Policy PolicyOf(const Options& options) {
  reports::Policy policy{.strict = options.strict};
  // Each test stands alone, so none can tell that a listed rule is mended.
  for (const std::string& id : options.known_failures)
    policy.known_failures.push_back({.rule = id, .intermittent = true});
  return policy;
}

std::vector<std::string> CheckClaim(
    Side side, const std::string& name, const Options& options,
    const std::function<reports::Outcome(const conformance::Case&)>& run) {
  std::vector<const conformance::Case*> left;
  for (const conformance::Case& each : conformance::CasesFor(side)) {
    if (options.adapter || !each.needs_adapter) left.push_back(&each);
  }
  std::ranges::sort(left, {}, [](const conformance::Case* each) {
    return std::pair(each->usual_length, each->id);
  });
  // The shortest cases are run, until the feature has been seen working or no case could show that.
  for (std::vector<reports::Outcome> outcomes;;) {
    const reports::Report report = ReportOf(side, outcomes, options);
    const reports::Verdict verdict = reports::Judge(report);
    const auto feature = std::ranges::find_if(
        verdict.features, [&](const auto& each) { return each.feature->name == name; });
    if (feature == verdict.features.end())
      return {fmt::format("The claim {:?} is no feature.", name)};
    if (feature->status == reports::FeatureStatus::kConforms) return {};
    const auto next = std::ranges::find_if(left, [&](const conformance::Case* each) {
      return std::ranges::count(each->rules, feature->skipped_rule, &conformance::Rule::id) != 0;
    });
    if (next == left.end()) return {WhyNot(*feature, options)};
    outcomes.push_back(run(**next));
    left.erase(next);
  }
}

CaseResult ResultOf(const conformance::Case& test_case, const reports::Outcome& outcome,
                    const Options& options) {
  CaseResult result;
  for (const std::string& id : options.known_failures) {
    if (conformance::FindRule(id) != nullptr || reports::IsScenarioRule(id)) continue;
    result.failures.push_back(fmt::format("The known failure {:?} is no rule id.", id));
  }
  reports::Report report = ReportOf(test_case.side, {outcome}, options);
  if (test_case.scenario) {
    report.rules.push_back(Describe(test_case.scenario->rule));
    report.cases.push_back(
        {.id = test_case.scenario->case_id, .rules = {test_case.scenario->rule_id}});
    report.filters.push_back(test_case.scenario->case_id);
  }
  const reports::Verdict verdict = reports::Judge(report);
  for (const reports::Obstacle& obstacle : verdict.obstacles) AddObstacle(obstacle, result);
  std::set<std::string> against_claims;
  for (const reports::FeatureVerdict& feature : verdict.features) {
    if (std::ranges::count(options.claims, feature.feature->name) == 0) continue;
    against_claims.insert(feature.failures.begin(), feature.failures.end());
    if (feature.reason.effect() == reports::Effect::kDoubt)
      result.failures.push_back(WhyNot(feature, options));
  }
  for (const reports::Finding& finding : outcome.findings) {
    const conformance::Rule& rule = reports::IsScenarioRule(finding.rule)
                                        ? test_case.scenario->rule
                                        : *conformance::FindRule(finding.rule);
    const reports::Status status = verdict.Find(rule.id)->status;
    if (status == reports::Status::kKnown) {
      // A known defect that every case meets must not hide what the others show.
      const bool stops_scenario =
          !verdict.scenarios.empty() && verdict.scenarios.front().status == reports::Status::kKnown;
      if (std::ranges::count(test_case.rules, &rule) != 0 || stops_scenario)
        result.skip_reason = "Known failure: " + Explain(rule, finding);
    } else if (status == reports::Status::kFail || against_claims.contains(finding.rule)) {
      result.failures.push_back(Explain(rule, finding));
    } else {
      result.warnings.push_back(Explain(rule, finding));
    }
  }
  return result;
}

}  // namespace pipecheck::gtest
