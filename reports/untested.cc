#include "reports/untested.h"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

namespace pipecheck::reports {
namespace {

// Nothing if one of the rules was exercised, or if there are none.
std::optional<std::string> WhyAllSkipped(const std::vector<const RuleVerdict*>& rules) {
  const auto exercised = [](const RuleVerdict* rule) { return rule->skip_reason.empty(); };
  if (rules.empty() || std::ranges::any_of(rules, exercised)) return std::nullopt;
  return rules.front()->skip_reason;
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

std::optional<std::string> WhyAdapterWasNoUse(const Report& report, const Verdict& verdict) {
  if (std::ranges::count(report.options, "--adapter", &GivenOption::name) == 0) return std::nullopt;
  std::vector<const RuleVerdict*> rules;
  for (const RuleVerdict& rule : verdict.rules) {
    const Feature* const feature = FeatureOf(rule.rule->id);
    if (feature == nullptr || feature->name != "values") continue;
    // It may refuse what is beyond its limits, but not the plainest requests.
    const bool key = std::ranges::count(feature->key_rules, rule.rule->id) != 0;
    if (key && rule.skip_reason.starts_with(kRefused)) return rule.skip_reason;
    rules.push_back(&rule);
  }
  return WhyAllSkipped(rules);
}

}  // namespace

std::vector<std::string> UntestedRequests(const Report& report, const Verdict& verdict) {
  const auto cut = std::ranges::find_if(
      report.outcomes, [](const Outcome& each) { return !each.unfinished.empty(); });
  const auto finished = [](const Outcome& each) {
    return each.unfinished.empty() && each.findings.empty() && !each.exercised.empty();
  };
  if (cut != report.outcomes.end() && std::ranges::none_of(report.outcomes, finished))
    return {fmt::format("No case ran to its end: {}.", cut->unfinished)};

  std::vector<std::string> sentences;
  if (report.shard)
    return sentences;  // Another shard may test it. The merged report is judged again.
  for (const std::string& glob : report.filters) {
    if (const auto why = WhyAllSkipped(RulesOfFilter(glob, report, verdict)))
      sentences.push_back(fmt::format("--filter {} was not tested: {}.", glob, *why));
  }
  if (const auto why = WhyAdapterWasNoUse(report, verdict))
    sentences.push_back(fmt::format("--adapter was given, but values were not tested: {}.", *why));
  return sentences;
}

}  // namespace pipecheck::reports
