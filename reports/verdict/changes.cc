#include "reports/verdict/changes.h"

#include <algorithm>

#include "reports/verdict/obstacles.h"

namespace pipecheck::reports {

std::optional<Change> ChangeOf(const RuleVerdict* before, const RuleVerdict* now) {
  const auto broken = [](const RuleVerdict* rule) { return rule && !rule->occurrences.empty(); };
  const auto tested = [](const RuleVerdict* rule) { return rule && !rule->skip; };
  if (broken(now) && !broken(before)) return Change::kBroke;
  if (broken(before) && tested(now) && !broken(now)) return Change::kMended;
  if (tested(before) && !tested(now)) return Change::kUntested;
  return std::nullopt;
}

Changes JudgeChanges(const Report& earlier, const Verdict& before, const Report& later,
                     const Verdict& now) {
  using enum FeatureStatus;
  Changes changes;
  const bool is_a_part = IsCertification(later) && !AsksForAll(later);
  for (const FeatureVerdict& was : before.features) {
    if (was.status != kConforms && was.status != kFails) continue;
    const auto is = std::ranges::find(now.features, was.feature, &FeatureVerdict::feature);
    const FeatureStatus status = is != now.features.end() ? is->status : kUntested;
    if (status == kAbsent) changes.lost.push_back(&was);
    // Only a certification can show that a feature works.
    if (status == kUntested && IsCertification(earlier) && !is_a_part)
      changes.untested.push_back(&was);
  }
  const bool broke = std::ranges::any_of(now.rules, [&](const RuleVerdict& rule) {
    return ChangeOf(before.Find(rule.rule->id), &rule) == Change::kBroke;
  });
  if (now.conclusion() == Conclusion::kNoVerdict) return changes;
  if (broke || !changes.lost.empty()) {
    changes.conclusion = Conclusion::kFailed;
  } else if (changes.untested.empty() && UnfinishedCases(later, now).empty()) {
    changes.conclusion = Conclusion::kPassed;
  }
  return changes;
}

Conclusion JudgeDemands(const Verdict& verdict) {
  if (verdict.conclusion() == Conclusion::kNoVerdict) return Conclusion::kNoVerdict;
  return verdict.BreaksAClaim() || verdict.LacksARequiredRule() ? Conclusion::kFailed
                                                                : Conclusion::kPassed;
}

}  // namespace pipecheck::reports
