#include "conformance/gtest/case_result.h"

#include <algorithm>

#include <fmt/format.h>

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

bool BreaksAClaim(const std::string& rule, const Options& options) {
  const reports::Feature* const feature = reports::FeatureOf(rule);
  return feature != nullptr && feature->all_binding &&
         std::ranges::count(options.claims, feature->name) != 0;
}

}  // namespace

std::vector<std::string> CheckClaim(
    Side side, const std::string& name, const Options& options,
    const std::function<reports::Outcome(const conformance::Case&)>& run) {
  const reports::Peer peer = side == Side::kTarget ? reports::Peer::kTarget : reports::Peer::kHost;
  const auto feature = std::ranges::find_if(
      reports::AllFeatures(),
      [&](const reports::Feature& each) { return each.peer == peer && each.name == name; });
  if (feature == reports::AllFeatures().end())
    return {fmt::format("The claim {:?} is no feature.", name)};
  std::vector<std::string> failures;
  for (const std::string& id : options.known_failures) {
    if (reports::FeatureOf(id) == &*feature)
      failures.push_back(fmt::format("{} is claimed, but {:?} is a known failure.", name, id));
  }
  std::vector<const conformance::Case*> cases;
  for (const conformance::Case& each : conformance::CasesFor(side)) {
    if (options.adapter || !each.needs_adapter) cases.push_back(&each);
  }
  std::ranges::sort(cases, {}, [](const conformance::Case* each) {
    return std::pair(each->usual_length, each->id);
  });
  std::set<std::string> exercised;
  for (const std::string_view key : feature->key_rules) {
    const std::string id(key);
    std::string reason = "it needs Options::adapter";
    for (const conformance::Case* each : cases) {
      if (exercised.contains(id) || std::ranges::count(feature->absent_if, reason) != 0) break;
      if (std::ranges::count(each->rules, key, &conformance::Rule::id) == 0) continue;
      reports::Outcome outcome = run(*each);
      exercised.merge(outcome.exercised);
      reason = outcome.skipped.contains(id) ? outcome.skipped.at(id) : outcome.error;
    }
    if (exercised.contains(id)) continue;
    failures.push_back(fmt::format("{} is claimed, but {} was not tested: {:?}", name, id, reason));
    break;
  }
  return failures;
}

CaseResult ResultOf(const conformance::Case& test_case, const reports::Outcome& outcome,
                    const Options& options) {
  CaseResult result;
  for (const std::string& id : options.known_failures) {
    if (conformance::FindRule(id) != nullptr) continue;
    result.failures.push_back(fmt::format("The known failure {:?} is no rule id.", id));
  }
  if (!outcome.error.empty()) {
    result.failures.push_back(fmt::format("No verdict: {:?}", outcome.error));
  }
  const auto exercised = [&](const conformance::Rule* rule) {
    return outcome.exercised.contains(std::string(rule->id));
  };
  if (std::ranges::none_of(test_case.rules, exercised)) {
    const auto reason = outcome.skipped.find(std::string(test_case.rules.front()->id));
    result.skip_reason = fmt::format("Nothing was put to the test: {:?}",
                                     reason == outcome.skipped.end() ? "" : reason->second);
  }
  for (const reports::Finding& finding : outcome.findings) {
    const conformance::Rule& rule = *conformance::FindRule(finding.rule);
    if (std::ranges::count(options.known_failures, finding.rule) != 0) {
      // A known defect that every case meets must not hide what the others show.
      if (std::ranges::count(test_case.rules, &rule) == 0) continue;
      result.skip_reason = "Known failure: " + Explain(rule, finding);
    } else if (options.strict || rule.level == reports::Level::kMust ||
               BreaksAClaim(finding.rule, options)) {
      result.failures.push_back(Explain(rule, finding));
    } else {
      result.warnings.push_back(Explain(rule, finding));
    }
  }
  return result;
}

}  // namespace pipecheck::gtest
