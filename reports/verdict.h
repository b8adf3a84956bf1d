// The verdict on each rule, and on the whole run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "reports/feature_table.h"
#include "reports/report.h"

namespace pipecheck::reports {

enum class Status : std::uint8_t { kPass, kFail, kWarn, kKnown, kSkip };

// The values are the exit codes.
enum class Conclusion : std::uint8_t { kConforms = 0, kBroken = 1, kNoVerdict = 2 };

// A finding, and the case that met it.
struct Occurrence {
  const Outcome* outcome = nullptr;
  const Finding* finding = nullptr;
  bool known = false;
};

struct RuleVerdict {
  const RuleInfo* rule = nullptr;
  Status status = Status::kSkip;
  // The most telling first: new before known, then from a case that is meant for the rule.
  std::vector<Occurrence> occurrences{};
  // Why nothing exercised it. A required rule has this and the status kFail.
  std::string skip_reason{};
};

enum class FeatureStatus : std::uint8_t { kConforms, kFails, kAbsent, kUntested };

struct FeatureVerdict {
  const Feature* feature = nullptr;
  FeatureStatus status = FeatureStatus::kUntested;
  std::string reason{};                 // Why it is absent, or what it would take to test it.
  std::vector<std::string> failures{};  // The ids of its broken rules that are not listed as known,
  std::vector<std::string> known{};     // and of those that are.
  std::size_t warnings = 0;
  std::size_t skipped = 0;
  bool claimed = false;

  bool BreaksAClaim() const { return claimed && status != FeatureStatus::kConforms; }
};

// It points into its report, which must outlive it.
struct Verdict {
  Conclusion conclusion = Conclusion::kNoVerdict;
  std::vector<RuleVerdict> rules{};
  std::vector<FeatureVerdict> features{};
  // Why a certification is not whole, apart from --filter and --shard. Empty if it is.
  std::string partial{};
  std::vector<KnownFailure> now_passing{};  // Listed as known failures. Each fails the run.
  std::vector<std::string> errors{};        // Why there is no verdict.

  std::size_t Count(Status status) const;
  const RuleVerdict* Find(std::string_view rule) const;  // Null if it is not in scope.
  bool BreaksAClaim() const;
  int exit_code() const { return static_cast<int>(conclusion); }
};

Verdict Judge(const Report& report);
Verdict Judge(Report&& report) = delete;

// Whether it is of `pipecheck target`, `host` or `decoder`. The others judge single conversations.
bool IsCertification(const Report& report);

// Shell patterns, as --require and --filter take them.
bool MatchesGlob(const std::string& glob, const std::string& id);

}  // namespace pipecheck::reports
