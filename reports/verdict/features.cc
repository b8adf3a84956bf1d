#include "reports/verdict/features.h"

#include <algorithm>
#include <map>
#include <set>

namespace pipecheck::reports {
namespace {

void TallyRule(const RuleVerdict& rule, const Policy& policy, FeatureVerdict& result) {
  const RuleInfo& info = *rule.rule;
  // A list of known failures makes no finding count for more or for less in a feature.
  const Policy unlisted{.strict = policy.strict || result.feature->all_binding};
  const auto binds = [&](const Finding& finding) {
    return Weigh(finding, info.level, "", unlisted) == Status::kFail;
  };
  const auto has_binding = [&](bool known) {
    return std::ranges::any_of(rule.occurrences, [&](const Occurrence& each) {
      return (each.status == Status::kKnown) == known && binds(*each.finding);
    });
  };
  // The user has said that it is broken, though it need not show in each run.
  const bool admitted = std::ranges::any_of(policy.known_failures, [&](const KnownFailure& known) {
    return known.intermittent && known.rule == info.id && binds({});
  });
  if (has_binding(/*known=*/false)) {
    result.failures.push_back(info.id);
  } else if (has_binding(/*known=*/true) || admitted) {
    result.known.push_back(info.id);
  } else {
    result.warnings += rule.occurrences.empty() ? 0 : 1;
    result.skipped += rule.skip ? 1 : 0;
  }
}

// Why not all of the feature's cases ran to their end, if that is so.
Reason WhyIncomplete(const Report& report, const Verdict& verdict, const Feature& feature) {
  std::map<std::string_view, const Outcome*> outcomes;
  for (const Outcome& outcome : report.outcomes) {
    if (!outcome.error.empty()) return Cause::kNoVerdict;
    outcomes.emplace(outcome.case_id, &outcome);
  }
  const RuleVerdict* const first = verdict.Find(feature.key_rules.front());
  if (first != nullptr && first->skip.cause == Cause::kNeedsAdapter) return first->skip;
  std::set<std::string_view> in_scope;
  for (const RuleInfo& rule : report.rules) in_scope.insert(rule.id);
  for (const CaseInfo& info : report.cases) {
    const auto outcome = outcomes.find(info.id);
    for (const std::string& rule : info.rules) {
      if (FeatureOf(rule) != &feature) continue;
      if (outcome == outcomes.end() || !in_scope.contains(rule)) return Cause::kPartlyChosen;
      if (outcome->second->unfinished) return outcome->second->unfinished;
    }
  }
  return {};
}

// Sets the reason, and the rule that it is about, unless the feature was seen working.
void ExplainUntested(const Report& report, const Verdict& verdict, FeatureVerdict& result) {
  const Feature& feature = *result.feature;
  const auto because_of = [&](std::string_view rule, const Reason& reason) {
    result.skipped_rule = rule;
    result.reason = reason;
  };
  if (!IsCertification(report))
    return because_of("", {Cause::kNoCertification, std::string(NameOf(feature.peer))});
  for (const RuleVerdict& rule : verdict.rules) {
    if (rule.skip.effect() == Effect::kDoubt && FeatureOf(rule.rule->id) == &feature)
      return because_of(rule.rule->id, rule.skip);
  }
  if (const Reason reason = WhyIncomplete(report, verdict, feature)) return because_of("", reason);
  for (const std::string_view id : feature.key_rules) {
    const RuleVerdict* const rule = verdict.Find(id);
    if (rule == nullptr) return because_of(id, Cause::kNotChosen);
    if (rule->skip) return because_of(id, rule->skip);
  }
}

FeatureVerdict JudgeFeature(const Report& report, const Verdict& verdict, const Feature& feature,
                            const std::vector<const RuleVerdict*>& its_rules) {
  FeatureVerdict result{.feature = &feature,
                        .claimed = std::ranges::count(report.policy.claims, feature.name) != 0};
  for (const RuleVerdict* rule : its_rules) TallyRule(*rule, report.policy, result);
  const RuleVerdict* const first = verdict.Find(feature.key_rules.front());
  if (!result.failures.empty() || !result.known.empty()) {
    result.status = FeatureStatus::kFails;
  } else if (first != nullptr && std::ranges::count(feature.absent_if, first->skip.cause) != 0) {
    result.status = FeatureStatus::kAbsent;
    result.reason = first->skip;
  } else {
    ExplainUntested(report, verdict, result);
    if (!result.reason) result.status = FeatureStatus::kConforms;
  }
  return result;
}

}  // namespace

std::vector<FeatureVerdict> JudgeFeatures(const Report& report, const Verdict& verdict) {
  std::set<Peer> peers;
  std::map<const Feature*, std::vector<const RuleVerdict*>> rules;
  for (const RuleVerdict& rule : verdict.rules) {
    const Feature* const feature = FeatureOf(rule.rule->id);
    if (feature == nullptr) continue;
    peers.insert(feature->peer);
    rules[feature].push_back(&rule);
  }
  std::vector<FeatureVerdict> features;
  for (const Feature& feature : AllFeatures()) {
    if (peers.contains(feature.peer))
      features.push_back(JudgeFeature(report, verdict, feature, rules[&feature]));
  }
  return features;
}

}  // namespace pipecheck::reports
