#include "reports/features.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reference/trace/text.h"
#include "reports/wording.h"

namespace pipecheck::reports {
namespace {

void TallyRules(const Report& report, const Verdict& verdict, FeatureVerdict& result) {
  for (const RuleVerdict& rule : verdict.rules) {
    const std::string& id = rule.rule->id;
    if (FeatureOf(id) != result.feature) continue;
    // The user has said that it is broken, though it need not show in each run.
    const bool admitted = std::ranges::any_of(
        report.policy.known_failures,
        [&](const KnownFailure& known) { return known.intermittent && known.rule == id; });
    const bool binding = rule.status == Status::kFail ||
                         (rule.status == Status::kWarn && result.feature->all_binding);
    if (binding && !rule.occurrences.empty()) {
      result.failures.push_back(id);
    } else if (rule.status == Status::kKnown || admitted) {
      result.known.push_back(id);
    } else {
      result.warnings += rule.status == Status::kWarn ? 1 : 0;
      result.skipped += rule.skip_reason.empty() ? 0 : 1;
    }
  }
}

// Empty if the run has tested all that it can.
std::string WhyUntested(const Report& report, const Verdict& verdict, const Feature& feature) {
  if (!IsCertification(report))
    return fmt::format("only `pipecheck {}` can test it", NameOf(feature.peer));
  std::map<std::string_view, const Outcome*> outcomes;
  for (const Outcome& outcome : report.outcomes) {
    if (!outcome.error.empty()) return "the run has no verdict";
    outcomes.emplace(outcome.case_id, &outcome);
  }
  const RuleVerdict* const first = verdict.Find(feature.key_rules.front());
  if (first != nullptr && first->skip_reason == kNeedsAdapter) return kNeedsAdapter;
  std::set<std::string_view> in_scope;
  for (const RuleInfo& rule : report.rules) in_scope.insert(rule.id);
  for (const CaseInfo& info : report.cases) {
    const auto outcome = outcomes.find(info.id);
    for (const std::string& rule : info.rules) {
      if (FeatureOf(rule) != &feature) continue;
      if (outcome == outcomes.end() || !in_scope.contains(rule))
        return "not all of its cases and rules were part of this run";
      if (!outcome->second->unfinished.empty()) return outcome->second->unfinished;
    }
  }
  for (const std::string_view id : feature.key_rules) {
    const RuleVerdict* const rule = verdict.Find(id);
    if (rule == nullptr || !rule->skip_reason.empty())
      return fmt::format("{} was skipped{}", id, rule != nullptr ? ": " + rule->skip_reason : "");
  }
  return {};
}

FeatureVerdict JudgeFeature(const Report& report, const Verdict& verdict, const Feature& feature) {
  FeatureVerdict result{.feature = &feature,
                        .claimed = std::ranges::count(report.policy.claims, feature.name) != 0};
  TallyRules(report, verdict, result);
  const RuleVerdict* const first = verdict.Find(feature.key_rules.front());
  if (!result.failures.empty() || !result.known.empty()) {
    result.status = FeatureStatus::kFails;
  } else if (first != nullptr && std::ranges::count(feature.absent_if, first->skip_reason) != 0) {
    result.status = FeatureStatus::kAbsent;
    result.reason = first->skip_reason;
  } else {
    result.reason = WhyUntested(report, verdict, feature);
    if (result.reason.empty()) result.status = FeatureStatus::kConforms;
  }
  return result;
}

}  // namespace

std::vector<FeatureVerdict> JudgeFeatures(const Report& report, const Verdict& verdict) {
  std::set<Peer> peers;
  for (const RuleInfo& rule : report.rules) {
    if (const Feature* const feature = FeatureOf(rule.id)) peers.insert(feature->peer);
  }
  std::vector<FeatureVerdict> features;
  for (const Feature& feature : AllFeatures()) {
    if (peers.contains(feature.peer)) features.push_back(JudgeFeature(report, verdict, feature));
  }
  return features;
}

std::string_view NameOf(Peer peer) {
  return std::array{"target", "host", "decoder"}.at(static_cast<std::size_t>(peer));
}

std::string_view NameOf(FeatureStatus status) {
  return std::array{"conforms", "fails", "absent", "untested"}.at(static_cast<std::size_t>(status));
}

std::string TitleOf(const FeatureVerdict& feature, const Verdict& verdict) {
  if (verdict.features.front().feature->peer == verdict.features.back().feature->peer)
    return std::string(feature.feature->name);
  return fmt::format("{} {}", NameOf(feature.feature->peer), feature.feature->name);
}

std::string DetailsOf(const FeatureVerdict& feature) {
  std::vector<std::string> parts = feature.failures;
  for (const std::string& id : feature.known) parts.push_back(id + " (known)");
  if (feature.status == FeatureStatus::kConforms) {
    if (feature.warnings > 0) parts.push_back(Counted(feature.warnings, "warning"));
    if (feature.skipped > 0) parts.push_back(Counted(feature.skipped, "rule") + " skipped");
  }
  if (!feature.reason.empty()) parts.push_back(feature.reason);
  return trace::Printable(fmt::to_string(fmt::join(parts, ", ")));
}

}  // namespace pipecheck::reports
