#include "conformance/rules/rule.h"

#include <algorithm>

#include "conformance/rules/rules.h"

namespace pipecheck::conformance {

std::span<const Rule* const> Catalogue() {
#define PIPECHECK_RULE(name, ...) &rules::name,
  static constexpr const Rule* kCatalogue[] = {
#include "conformance/rules/all_rules.inc"
  };
#undef PIPECHECK_RULE
  return kCatalogue;
}

const Rule* FindRule(std::string_view id) {
  const auto found = std::ranges::find(Catalogue(), id, &Rule::id);
  return found == Catalogue().end() ? nullptr : *found;
}

reports::RuleInfo Describe(const Rule& rule) {
  return {std::string(rule.id),
          rule.level,
          rule.side,
          std::string(rule.text),
          std::string(rule.evidence),
          std::string(UsualCause(rule))};
}

reports::RuleInfo Describe(const Rule& rule, const std::vector<reports::Outcome>& outcomes) {
  reports::RuleInfo info = Describe(rule);
  for (const reports::Outcome& outcome : outcomes) {
    const auto first = std::ranges::find(outcome.findings, rule.id, &reports::Finding::rule);
    if (first == outcome.findings.end()) continue;
    if (!first->hint.empty() || !FitsUsualCause(rule, first->symptom)) info.usual_cause.clear();
    break;
  }
  return info;
}

}  // namespace pipecheck::conformance
