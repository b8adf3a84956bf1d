#include "reports/verdict/verdict.h"

#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "reports/verdict/features.h"
#include "reports/verdict/obstacles.h"
#include "reports/verdict/scenarios.h"

namespace pipecheck::reports {
namespace {

bool IsAbout(const KnownFailure& known, std::string_view rule, std::string_view case_id) {
  return known.rule == rule && (known.case_id.empty() || known.case_id == case_id);
}

// What the report says about one rule.
struct RuleRecord {
  std::vector<Occurrence> occurrences;
  std::set<std::string_view> exercised_in;
  std::set<std::string_view> broken_in;
  std::set<std::string_view> own_cases;
  std::map<std::string_view, Reason> skipped_in;
  Reason doubt;
};

class ReportIndex {
 public:
  explicit ReportIndex(const Report& report) : report_(report) {
    for (const Outcome& outcome : report.outcomes) Index(outcome);
    for (const CaseInfo& info : report.cases) {
      all_finished_ = all_finished_ && finished_.contains(info.id);
      for (const std::string& rule : info.rules) records_[rule].own_cases.insert(info.id);
    }
  }

  RuleVerdict JudgeRule(const RuleInfo& rule) {
    const RuleRecord& record = records_[rule.id];
    RuleVerdict verdict{.rule = &rule, .occurrences = record.occurrences};
    for (Occurrence& each : verdict.occurrences)
      each.status = Weigh(*each.finding, rule.level, each.outcome->case_id, report_.policy);
    std::ranges::stable_sort(verdict.occurrences, {}, [&](const Occurrence& each) {
      return std::pair(each.status, !record.own_cases.contains(each.outcome->case_id));
    });

    if (!verdict.occurrences.empty()) {
      const Occurrence& first = verdict.occurrences.front();
      verdict.status = first.status;
      verdict.other_symptom =
          first.status != Status::kKnown &&
          std::ranges::any_of(report_.policy.known_failures, [&](const KnownFailure& known) {
            return IsAbout(known, rule.id, first.outcome->case_id);
          });
    } else if (!record.exercised_in.empty() && !record.doubt) {
      verdict.status = Status::kPass;
    } else {
      verdict.skip = record.doubt ? record.doubt : SkipReason(record);
      // Another shard may exercise it.
      const bool undecided = report_.shard && !AllItsCasesFinished(rule.id, record);
      verdict.status = IsRequired(rule.id) && !undecided ? Status::kFail : Status::kSkip;
    }
    return verdict;
  }

  bool NowPasses(const KnownFailure& known) {
    const RuleRecord& record = records_[known.rule];
    if (known.intermittent || record.doubt) return false;
    if (!known.case_id.empty()) {
      return finished_.contains(known.case_id) && record.exercised_in.contains(known.case_id) &&
             !record.broken_in.contains(known.case_id);
    }
    const auto skipped = [&](std::string_view id) {
      return record.skipped_in.contains(id) && !record.exercised_in.contains(id);
    };
    return !record.exercised_in.empty() && record.broken_in.empty() &&
           AllItsCasesFinished(known.rule, record) &&
           std::ranges::none_of(record.own_cases, skipped);
  }

 private:
  void Index(const Outcome& outcome) {
    const std::string_view id = outcome.case_id;
    begun_.insert(id);
    if (!outcome.unfinished) finished_.insert(id);
    for (const std::string& rule : outcome.exercised) records_[rule].exercised_in.insert(id);
    for (const auto& [rule, reason] : outcome.skipped) {
      RuleRecord& record = records_[rule];
      if (reason) record.skipped_in[id] = reason;
      if (reason.effect() == Effect::kDoubt && !record.doubt) record.doubt = reason;
    }
    for (const Finding& finding : outcome.findings) {
      RuleRecord& record = records_[finding.rule];
      record.occurrences.push_back({&outcome, &finding});
      record.exercised_in.insert(id);
      record.broken_in.insert(id);
    }
  }

  bool AllItsCasesFinished(const std::string& rule, const RuleRecord& record) const {
    if (record.own_cases.empty() || report_.general_rules.contains(rule)) return all_finished_;
    return std::ranges::includes(finished_, record.own_cases);
  }

  bool IsRequired(const std::string& rule) const {
    return std::ranges::any_of(report_.policy.required,
                               [&](const std::string& glob) { return MatchesGlob(glob, rule); });
  }

  // A case that is meant for the rule knows best why it could not exercise it.
  Reason SkipReason(const RuleRecord& record) const {
    bool own_case_ran = record.own_cases.empty();
    for (const std::string_view id : record.own_cases) {
      if (record.skipped_in.contains(id)) return record.skipped_in.at(id);
      own_case_ran = own_case_ran || begun_.contains(id);
    }
    if (!own_case_ran) return Cause::kNotChosen;
    return record.skipped_in.empty() ? Cause::kNoOccasion : record.skipped_in.begin()->second;
  }

  const Report& report_;
  std::map<std::string_view, RuleRecord> records_;
  std::set<std::string_view> begun_;
  std::set<std::string_view> finished_;
  bool all_finished_ = true;
};

Extent ExtentOf(const Report& report) {
  Extent extent;
  for (const Outcome& outcome : report.outcomes) {
    if (!outcome.depth) continue;
    ++extent.shallow_cases;
    extent.played += outcome.depth->played;
    extent.steps += outcome.depth->steps;
  }
  if (!IsCertification(report)) return extent;
  extent.excludes = !report.excludes.empty();
  extent.cases = std::max(AsksForAll(report) ? report.cases.size() : 0, report.outcomes.size());
  extent.finished =
      std::ranges::count_if(report.outcomes, [](const Outcome& each) { return !each.unfinished; });
  return extent;
}

// Of a run that has passed.
Standing StandingOfFeatures(const Verdict& verdict) {
  const auto any = [&](auto holds) { return std::ranges::any_of(verdict.features, holds); };
  if (any([](const FeatureVerdict& each) { return !each.known.empty(); }))
    return Standing::kOnlyKnownFailures;
  if (any([](const FeatureVerdict& each) { return each.status == FeatureStatus::kFails; }))
    return Standing::kFeatureFails;
  return verdict.Conforms() && !verdict.extent.partial() ? Standing::kConforming
                                                         : Standing::kNoFailureFound;
}

// Sets the obstacles too. A broken rule is proof in any run, but what is missing counts against the
// program only if the run was complete.
Standing StandingOf(const Report& report, Verdict& verdict) {
  verdict.obstacles = Errors(report, verdict);
  if (!verdict.obstacles.empty()) return Standing::kNoVerdict;
  const auto is_broken = [](const RuleVerdict& rule) {
    return rule.status == Status::kFail && !rule.skip;
  };
  const auto is_of_protocol = [&](const RuleVerdict& rule) {
    return is_broken(rule) && !IsScenarioRule(rule.rule->id);
  };
  if (std::ranges::any_of(verdict.rules, is_of_protocol)) return Standing::kNotConforming;
  if (std::ranges::any_of(verdict.rules, is_broken)) return Standing::kScenarioFails;

  verdict.obstacles = UnfinishedCases(report, verdict);
  if (!verdict.obstacles.empty()) return Standing::kNoVerdict;
  if (verdict.LacksARequiredRule() || verdict.BreaksAClaim()) return Standing::kNotAsClaimed;
  if (!verdict.now_passing.empty()) return Standing::kListOutOfDate;

  verdict.obstacles = UntestedRequests(report, verdict);
  return verdict.obstacles.empty() ? StandingOfFeatures(verdict) : Standing::kNoVerdict;
}

}  // namespace

Conclusion Verdict::conclusion() const {
  if (standing == Standing::kNoVerdict) return Conclusion::kNoVerdict;
  return standing < Standing::kOnlyKnownFailures ? Conclusion::kFailed : Conclusion::kPassed;
}

std::size_t Verdict::Count(Status status) const {
  return std::ranges::count(rules, status, &RuleVerdict::status);
}

const RuleVerdict* Verdict::Find(std::string_view rule) const {
  const auto found =
      std::ranges::find_if(rules, [&](const RuleVerdict& each) { return each.rule->id == rule; });
  return found != rules.end() ? &*found : nullptr;
}

bool Verdict::Conforms() const {
  const auto stands_against = [](const FeatureVerdict& each) {
    return each.feature->name == "core" ? each.status != FeatureStatus::kConforms
                                        : each.status == FeatureStatus::kFails;
  };
  return !features.empty() && std::ranges::none_of(features, stands_against);
}

bool Verdict::BreaksAClaim() const {
  return std::ranges::any_of(features, &FeatureVerdict::BreaksAClaim);
}

bool Verdict::LacksARequiredRule() const {
  return std::ranges::any_of(
      rules, [](const RuleVerdict& rule) { return rule.status == Status::kFail && rule.skip; });
}

Status Weigh(const Finding& finding, Level level, std::string_view case_id, const Policy& policy) {
  const auto covers = [&](const KnownFailure& known) {
    return IsAbout(known, finding.rule, case_id) &&
           (known.symptoms.empty() || known.symptoms.contains(finding.symptom));
  };
  if (std::ranges::any_of(policy.known_failures, covers)) return Status::kKnown;
  const bool binding = level == Level::kMust || policy.strict || IsFatal(finding.symptom);
  return binding ? Status::kFail : Status::kWarn;
}

Verdict Judge(const Report& report) {
  ReportIndex index(report);
  Verdict verdict{.extent = ExtentOf(report)};
  std::set<std::string_view> in_scope;
  for (const RuleInfo& rule : report.rules) {
    if (in_scope.insert(rule.id).second) verdict.rules.push_back(index.JudgeRule(rule));
  }
  verdict.scenarios = JudgeScenarios(report, verdict);
  verdict.features = JudgeFeatures(report, verdict);
  std::set<std::pair<std::string_view, std::string_view>> seen;
  for (const KnownFailure& known : report.policy.known_failures) {
    if (!in_scope.contains(known.rule) || !index.NowPasses(known)) continue;
    if (seen.emplace(known.rule, known.case_id).second) verdict.now_passing.push_back(known);
  }
  verdict.standing = StandingOf(report, verdict);
  if (verdict.standing == Standing::kNoVerdict) verdict.now_passing.clear();
  return verdict;
}

bool IsCertification(const Report& report) {
  return std::ranges::none_of(report.cases, [](const CaseInfo& info) {
    return info.id == "trace" || info.id == "certification";
  });
}

bool AsksForAll(const Report& report) {
  return IsCertification(report) && report.filters.empty() && report.excludes.empty() &&
         !report.shard;
}

bool MatchesGlob(const std::string& glob, const std::string& id) {
  return fnmatch(glob.c_str(), id.c_str(), FNM_CASEFOLD) == 0;
}

}  // namespace pipecheck::reports
