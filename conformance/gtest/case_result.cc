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
  if (!finding.hint.empty()) text += finding.hint + "\n";
  if (const auto& place = finding.place) {
    text += fmt::format("At byte {} of the {}'s stream, in its packet {}.\n", place->offset,
                        place->sender == Side::kTarget ? "target" : "host", place->packet);
  }
  return text;
}

}  // namespace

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
    } else if (options.strict || rule.level == reports::Level::kMust) {
      result.failures.push_back(Explain(rule, finding));
    } else {
      result.warnings.push_back(Explain(rule, finding));
    }
  }
  return result;
}

}  // namespace pipecheck::gtest
