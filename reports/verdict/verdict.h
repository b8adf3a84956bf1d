// The one place that turns evidence into statuses, features and an exit status. It reads codes,
// never words, and nothing after it decides anything.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "reports/verdict/feature_table.h"
#include "reports/verdict/report.h"

namespace pipecheck::reports {

enum class Status : std::uint8_t { kPass, kFail, kWarn, kKnown, kSkip };

// The values are the exit statuses.
enum class Conclusion : std::uint8_t { kPassed = 0, kFailed = 1, kNoVerdict = 2 };

// What the run says about the program. The first that applies counts.
enum class Standing : std::uint8_t {
  kNoVerdict,
  kNotConforming,
  kScenarioFails,  // And no rule of the protocol does.
  kNotAsClaimed,
  kListOutOfDate,
  kOnlyKnownFailures,  // From here on, the run has passed.
  kFeatureFails,       // One whose rules are all SHOULD rules.
  kNoFailureFound,     // The run does not show that `core` conforms.
  kConforming,
};

// A finding, and the case that met it.
struct Occurrence {
  const Outcome* outcome = nullptr;
  const Finding* finding = nullptr;
  Status status = Status::kFail;  // Or kWarn, or kKnown.
};

struct RuleVerdict {
  const RuleInfo* rule = nullptr;
  Status status = Status::kSkip;
  // The most telling first: by status, then from a case that is meant for the rule.
  std::vector<Occurrence> occurrences{};
  // Why there is no evidence that it held. A required rule has this and the status kFail.
  Reason skip{};
  bool other_symptom = false;  // It would be a known failure, but for its symptom.
};

enum class FeatureStatus : std::uint8_t { kConforms, kFails, kAbsent, kUntested };

struct FeatureVerdict {
  const Feature* feature = nullptr;
  FeatureStatus status = FeatureStatus::kUntested;
  Reason reason{};                      // Why it is absent or untested,
  std::string skipped_rule{};           // and the rule that this reason belongs to, if any.
  std::vector<std::string> failures{};  // The ids of its broken rules that are not listed as known,
  std::vector<std::string> known{};     // and of those that are.
  std::size_t warnings = 0;
  std::size_t skipped = 0;
  bool claimed = false;

  bool BreaksAClaim() const { return claimed && status != FeatureStatus::kConforms; }
};

struct ScenarioVerdict {
  const CaseInfo* info = nullptr;
  Status status = Status::kSkip;
  std::vector<std::string> rules{};  // The ids of those that make it fail, or a known failure.
  Reason reason{};                   // Why it was not tested.
};

// What stands in the way of a verdict.
struct Obstacle {
  enum class Kind : std::uint8_t {
    kError,
    kNothingExercised,
    kUnknownRequirement,
    kUnknownClaim,
    kUnfinished,
    kFilterUntested,
    kAdapterUntested,
    kScenarioUntested,
  };

  Kind kind{};
  std::string asked{};  // The glob or the feature that the user gave.
  Reason reason{};
  std::vector<std::string> cases{};  // The unfinished ones.
  const Outcome* outcome = nullptr;  // The one with the error.
};

// How much of a certification was done, apart from what --filter and --shard left out.
struct Extent {
  std::size_t cases = 0;
  std::size_t finished = 0;
  bool excludes = false;
  std::size_t shallow_cases = 0;  // Those that a slow program did not get in full,
  std::uint64_t played = 0;       // and how many of
  std::uint64_t steps = 0;        // their steps it got.

  bool partial() const { return excludes || finished < cases; }
};

// It points into its report, which must outlive it.
struct Verdict {
  Standing standing = Standing::kNoVerdict;
  std::vector<RuleVerdict> rules{};
  std::vector<FeatureVerdict> features{};
  std::vector<ScenarioVerdict> scenarios{};
  Extent extent{};
  std::vector<KnownFailure> now_passing{};  // Listed as known failures. Each fails the run.
  std::vector<Obstacle> obstacles{};        // Empty unless there is no verdict.

  Conclusion conclusion() const;
  int exit_code() const { return static_cast<int>(conclusion()); }
  std::size_t Count(Status status) const;
  const RuleVerdict* Find(std::string_view rule) const;  // Null if it is not in scope.
  // By its features alone: `core` conforms, and none fails.
  bool Conforms() const;
  bool BreaksAClaim() const;
  bool LacksARequiredRule() const;
};

Verdict Judge(const Report& report);
Verdict Judge(Report&& report) = delete;

// What one finding of that case counts for: kFail, kWarn or kKnown.
Status Weigh(const Finding& finding, Level level, std::string_view case_id, const Policy& policy);

// Whether it is of `pipecheck target`, `host` or `decoder`. The others judge single conversations.
bool IsCertification(const Report& report);
// Whether the user asked for every case.
bool AsksForAll(const Report& report);

// Shell patterns, as --require and --filter take them.
bool MatchesGlob(const std::string& glob, const std::string& id);

}  // namespace pipecheck::reports
