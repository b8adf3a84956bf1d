// The verdict on what has changed between two runs.
#pragma once

#include <optional>
#include <vector>

#include "reports/verdict/verdict.h"

namespace pipecheck::reports {

enum class Change : std::uint8_t { kBroke, kMended, kUntested };

// By what was seen, so that --strict or a list of known failures changes nothing. Null stands for a
// rule that the run does not have.
std::optional<Change> ChangeOf(const RuleVerdict* before, const RuleVerdict* now);

struct Changes {
  Conclusion conclusion = Conclusion::kNoVerdict;
  // These point into the earlier verdict.
  std::vector<const FeatureVerdict*> lost{};
  std::vector<const FeatureVerdict*> untested{};
};

Changes JudgeChanges(const Report& earlier, const Verdict& before, const Report& later,
                     const Verdict& now);

// A run among others is held only to its claims and its required rules.
Conclusion JudgeDemands(const Verdict& verdict);

}  // namespace pipecheck::reports
