#include "reports/verdict.h"

#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "reports/features.h"
#include "reports/untested.h"

namespace pipecheck::reports {
namespace {

// What the report says about one rule.
struct RuleRecord {
  std::vector<Occurrence> occurrences;
  std::set<std::string_view> exercised_in;
  std::set<std::string_view> broken_in;
  std::set<std::string_view> known_in;  // An empty id stands for every case.
  std::set<std::string_view> own_cases;
  std::map<std::string_view, std::string_view> skipped_in;  // Case id, and the reason.
};

class ReportIndex {
 public:
  explicit ReportIndex(const Report& report) : report_(report) {
    for (const KnownFailure& known : report.policy.known_failures) {
      records_[known.rule].known_in.insert(known.case_id);
    }
    for (const Outcome& outcome : report.outcomes) Index(outcome);
    for (const CaseInfo& info : report.cases) {
      all_ran_ = all_ran_ && ran_.contains(info.id);
      for (const std::string& rule : info.rules) records_[rule].own_cases.insert(info.id);
    }
  }

  RuleVerdict JudgeRule(const RuleInfo& rule) {
    const RuleRecord& record = records_[rule.id];
    RuleVerdict verdict{.rule = &rule, .occurrences = record.occurrences};
    const auto rank = [&](const Occurrence& occurrence) {
      return std::pair(occurrence.known, !record.own_cases.contains(occurrence.outcome->case_id));
    };
    std::stable_sort(verdict.occurrences.begin(), verdict.occurrences.end(),
                     [&](const Occurrence& a, const Occurrence& b) { return rank(a) < rank(b); });

    if (record.exercised_in.empty()) {
      verdict.skip_reason = SkipReason(record);
      // Another shard may exercise it.
      const bool undecided = report_.shard && !AllItsCasesRan(rule.id, record);
      verdict.status = IsRequired(rule.id) && !undecided ? Status::kFail : Status::kSkip;
    } else if (verdict.occurrences.empty()) {
      verdict.status = Status::kPass;
    } else if (verdict.occurrences.front().known) {
      verdict.status = Status::kKnown;
    } else {
      const auto crashed = [](const Occurrence& each) {
        return !each.known && each.finding->crash;
      };
      const bool binding = rule.level == Level::kMust || report_.policy.strict ||
                           std::ranges::any_of(verdict.occurrences, crashed);
      verdict.status = binding ? Status::kFail : Status::kWarn;
    }
    return verdict;
  }

  bool NowPasses(const KnownFailure& known) {
    const RuleRecord& record = records_[known.rule];
    if (!known.case_id.empty()) {
      return record.exercised_in.contains(known.case_id) &&
             !record.broken_in.contains(known.case_id);
    }
    const auto skipped = [&](std::string_view id) {
      return record.skipped_in.contains(id) && !record.exercised_in.contains(id);
    };
    return !record.exercised_in.empty() && record.broken_in.empty() &&
           AllItsCasesRan(known.rule, record) &&
           std::none_of(record.own_cases.begin(), record.own_cases.end(), skipped);
  }

 private:
  void Index(const Outcome& outcome) {
    const std::string_view id = outcome.case_id;
    ran_.insert(id);
    for (const std::string& rule : outcome.exercised) records_[rule].exercised_in.insert(id);
    for (const auto& [rule, reason] : outcome.skipped) records_[rule].skipped_in[id] = reason;
    for (const Finding& finding : outcome.findings) {
      RuleRecord& record = records_[finding.rule];
      const bool known = record.known_in.contains("") || record.known_in.contains(id);
      record.occurrences.push_back({&outcome, &finding, known});
      record.exercised_in.insert(id);
      record.broken_in.insert(id);
    }
  }

  bool AllItsCasesRan(const std::string& rule, const RuleRecord& record) const {
    if (record.own_cases.empty() || report_.general_rules.contains(rule)) return all_ran_;
    return std::includes(ran_.begin(), ran_.end(), record.own_cases.begin(),
                         record.own_cases.end());
  }

  bool IsRequired(const std::string& rule) const {
    const auto& globs = report_.policy.required;
    return std::any_of(globs.begin(), globs.end(),
                       [&](const std::string& glob) { return MatchesGlob(glob, rule); });
  }

  // A case that is meant for the rule knows best why it could not exercise it.
  std::string SkipReason(const RuleRecord& record) const {
    bool own_case_ran = record.own_cases.empty();
    for (const std::string_view id : record.own_cases) {
      const auto skip = record.skipped_in.find(id);
      if (skip != record.skipped_in.end() && !skip->second.empty())
        return std::string(skip->second);
      own_case_ran = own_case_ran || ran_.contains(id);
    }
    if (!own_case_ran) return "its cases were not part of this run";
    for (const auto& [id, reason] : record.skipped_in) {
      if (!reason.empty()) return std::string(reason);
    }
    return "no packet of this run tested that";
  }

  const Report& report_;
  std::map<std::string_view, RuleRecord> records_;
  std::set<std::string_view> ran_;
  bool all_ran_ = true;
};

std::vector<std::string> ErrorsOf(const Report& report, const Verdict& verdict) {
  std::vector<std::string> errors;
  std::set<std::string_view> seen;
  for (const Outcome& outcome : report.outcomes) {
    if (!outcome.error.empty() && seen.insert(outcome.error).second)
      errors.push_back(outcome.error);
  }
  const auto exercised = [](const RuleVerdict& rule) { return rule.skip_reason.empty(); };
  if (errors.empty() && std::none_of(verdict.rules.begin(), verdict.rules.end(), exercised)) {
    errors.emplace_back("No rule was exercised.");
  }
  for (const std::string& glob : report.policy.required) {
    const auto matches = [&](const RuleInfo& rule) { return MatchesGlob(glob, rule.id); };
    if (std::none_of(report.rules.begin(), report.rules.end(), matches)) {
      errors.push_back("--require " + glob + " matches no rule that this run can judge.");
    }
  }
  for (const std::string& claim : report.policy.claims) {
    const auto named = [&](const FeatureVerdict& each) { return each.feature->name == claim; };
    if (errors.empty() && std::ranges::none_of(verdict.features, named))
      errors.push_back("--claim " + claim + " names no feature of this kind of program.");
  }
  return errors;
}

std::string WhyPartial(const Report& report) {
  if (!IsCertification(report)) return {};
  std::size_t unfinished = 0;
  for (const Outcome& outcome : report.outcomes) unfinished += outcome.unfinished.empty() ? 0 : 1;
  if (!report.excludes.empty()) return "--exclude left some out";
  const bool whole = report.filters.empty() && !report.shard;
  const std::size_t cases =
      whole ? std::max(report.cases.size(), report.outcomes.size()) : report.outcomes.size();
  const std::size_t finished = report.outcomes.size() - unfinished;
  return finished < cases ? fmt::format("{} of {} cases ran to their end", finished, cases) : "";
}

}  // namespace

std::size_t Verdict::Count(Status status) const {
  return std::count_if(rules.begin(), rules.end(),
                       [&](const RuleVerdict& rule) { return rule.status == status; });
}

const RuleVerdict* Verdict::Find(std::string_view rule) const {
  const auto found =
      std::ranges::find_if(rules, [&](const RuleVerdict& each) { return each.rule->id == rule; });
  return found != rules.end() ? &*found : nullptr;
}

bool Verdict::BreaksAClaim() const {
  return std::ranges::any_of(features, &FeatureVerdict::BreaksAClaim);
}

Verdict Judge(const Report& report) {
  ReportIndex index(report);
  Verdict verdict;
  std::set<std::string_view> in_scope;
  for (const RuleInfo& rule : report.rules) {
    if (in_scope.insert(rule.id).second) verdict.rules.push_back(index.JudgeRule(rule));
  }
  verdict.features = JudgeFeatures(report, verdict);
  verdict.errors = ErrorsOf(report, verdict);
  if (!verdict.errors.empty()) return verdict;

  std::set<std::pair<std::string_view, std::string_view>> seen;
  for (const KnownFailure& known : report.policy.known_failures) {
    if (!known.intermittent && in_scope.contains(known.rule) &&
        seen.emplace(known.rule, known.case_id).second && index.NowPasses(known)) {
      verdict.now_passing.push_back(known);
    }
  }
  verdict.partial = WhyPartial(report);
  if (verdict.Count(Status::kFail) > 0 || !verdict.now_passing.empty() || verdict.BreaksAClaim()) {
    verdict.conclusion = Conclusion::kBroken;
    return verdict;
  }
  verdict.errors = UntestedRequests(report, verdict);
  if (verdict.errors.empty()) verdict.conclusion = Conclusion::kConforms;
  return verdict;
}

bool IsCertification(const Report& report) {
  return std::ranges::none_of(report.cases, [](const CaseInfo& info) {
    return info.id == "trace" || info.id == "certification";
  });
}

bool MatchesGlob(const std::string& glob, const std::string& id) {
  return fnmatch(glob.c_str(), id.c_str(), FNM_CASEFOLD) == 0;
}

}  // namespace pipecheck::reports
