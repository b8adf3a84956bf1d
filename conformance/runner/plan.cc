#include "conformance/runner/plan.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include "conformance/monitor/findings.h"
#include "reference/trace/text.h"
#include "reports/verdict/verdict.h"

namespace pipecheck::conformance {
namespace {

bool Lists(const Case& test_case, const Rule* rule) {
  return std::ranges::count(test_case.rules, rule) != 0;
}

bool ReadCount(std::string_view text, std::uint32_t& value) {
  text = trace::Trim(text);
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc{} && end == text.end() && value > 0;
}

}  // namespace

reports::Shard ParseShard(std::string_view text) {
  const std::size_t slash = text.find('/');
  reports::Shard shard;
  if (slash == std::string_view::npos || !ReadCount(text.substr(0, slash), shard.index) ||
      !ReadCount(text.substr(slash + 1), shard.count) || shard.index > shard.count) {
    throw std::invalid_argument(
        fmt::format("--shard {}: write I/N, where I is from 1 to N, such as 2/4", text));
  }
  return shard;
}

Plan::Plan(Suite suite, Selection selection)
    : suite_(std::move(suite)), selection_(std::move(selection)) {
  if (selection_.filters.empty()) Match("--filter", "*", whole_cases_, wanted_rules_);
  for (std::string& glob : selection_.filters) {
    glob = std::string(trace::Trim(glob));
    Match("--filter", glob, whole_cases_, wanted_rules_);
  }
  for (std::string& glob : selection_.excludes) {
    glob = std::string(trace::Trim(glob));
    Match("--exclude", glob, excluded_cases_, excluded_rules_);
  }
  for (const std::string& id : excluded_rules_) wanted_rules_.erase(id);
  any_case_may_meet_them_ = std::ranges::any_of(suite_.rules, [&](const Rule* rule) {
    const auto lists_it = [&](const Case& test_case) { return Lists(test_case, rule); };
    return wanted_rules_.contains(rule->id) && std::ranges::none_of(suite_.cases, lists_it);
  });

  std::vector<const Case*> selected;
  for (const Case& test_case : suite_.cases) {
    if (Selects(test_case)) selected.push_back(&test_case);
  }
  const auto can_run = [&](const Case* each) { return selection_.adapter || !NeedsAdapter(*each); };
  std::stable_sort(selected.begin(), selected.end(), [&](const Case* a, const Case* b) {
    return std::pair(can_run(a), a->usual_length) > std::pair(can_run(b), b->usual_length);
  });
  // Dealt out in that order, the shards take about equally long.
  for (std::size_t i = selection_.shard.index - 1; i < selected.size();
       i += selection_.shard.count) {
    (can_run(selected[i]) ? cases_ : unavailable_).push_back(selected[i]);
  }
  if (selected.empty()) throw std::invalid_argument("--exclude leaves no case to run.");
}

void Plan::Match(const char* option, const std::string& glob, Ids& cases, Ids& rules) const {
  bool matched = false;
  const auto matches = [&](std::string_view id) {
    const bool match = reports::MatchesGlob(glob, std::string(id));
    matched = matched || match;
    return match;
  };
  for (const Case& test_case : suite_.cases) {
    if (matches(test_case.id)) cases.emplace(test_case.id);
  }
  for (const Rule* rule : suite_.rules) {
    if (matches(rule->id)) rules.emplace(rule->id);
  }
  if (!matched) {
    throw std::invalid_argument(
        fmt::format("{} {} matches no case or rule of this command. --list shows the cases, "
                    "and `pipecheck rules` the rules.",
                    option, glob));
  }
}

bool Plan::Selects(const Case& test_case) const {
  const auto excluded = [&](const Rule* rule) { return excluded_rules_.contains(rule->id); };
  if (excluded_cases_.contains(test_case.id) ||
      (!test_case.rules.empty() && std::ranges::all_of(test_case.rules, excluded)))
    return false;
  return any_case_may_meet_them_ || whole_cases_.contains(test_case.id) ||
         std::ranges::any_of(test_case.rules,
                             [&](const Rule* rule) { return wanted_rules_.contains(rule->id); });
}

// It does if it was chosen only for rules that need one.
bool Plan::NeedsAdapter(const Case& test_case) const {
  const auto is_of_use = [&](const Rule* rule) {
    return wanted_rules_.contains(rule->id) && rule->needs != Needs::kAdapter;
  };
  return test_case.needs_adapter ||
         (!any_case_may_meet_them_ && !whole_cases_.contains(test_case.id) &&
          std::ranges::none_of(test_case.rules, is_of_use));
}

bool Plan::OnlyAdapterCasesList(const Rule* rule) const {
  return rule->needs == Needs::kAdapter ||
         std::ranges::all_of(suite_.cases, [&](const Case& test_case) {
           return test_case.needs_adapter || !Lists(test_case, rule);
         });
}

void Plan::Fill(std::vector<reports::Outcome> outcomes, reports::Report& report) const {
  const bool has_error = std::ranges::any_of(
      outcomes, [](const reports::Outcome& outcome) { return !outcome.error.empty(); });
  for (const Case* test_case : cases_) {
    if (has_error || std::ranges::count(outcomes, test_case->id, &reports::Outcome::case_id) != 0)
      continue;
    SkipTheRest(*test_case, reports::Cause::kNotRun,
                outcomes.emplace_back(reports::Outcome{std::string(test_case->id)}));
  }
  PoolSigns(outcomes);
  PoolSessions(outcomes);
  // Whatever else has stopped a case, these rules lack an adapter first.
  for (reports::Outcome& outcome : outcomes) {
    for (auto& [id, reason] : outcome.skipped) {
      const Rule* const rule = FindRule(id);
      if (!selection_.adapter && rule != nullptr && rule->needs == Needs::kAdapter)
        reason = reports::Cause::kNeedsAdapter;
    }
  }
  for (const Case* test_case : unavailable_) {
    reports::Outcome& outcome = outcomes.emplace_back();
    outcome.case_id = test_case->id;
    for (const Rule* rule : test_case->rules) {
      if (OnlyAdapterCasesList(rule))
        outcome.skipped.emplace(rule->id, reports::Cause::kNeedsAdapter);
    }
  }

  report.filters = selection_.filters;
  report.excludes = selection_.excludes;
  if (selection_.shard.count > 1) report.shard = selection_.shard;
  auto reported = wanted_rules_;
  for (const Case& test_case : suite_.cases) {
    reports::CaseInfo info{std::string(test_case.id), std::string(test_case.summary)};
    for (const Rule* rule : test_case.rules) info.rules.emplace(rule->id);
    if (whole_cases_.contains(info.id) && Selects(test_case))
      reported.insert(info.rules.begin(), info.rules.end());
    report.cases.push_back(std::move(info));
  }
  std::set<std::string> crashed;
  for (reports::Outcome& outcome : outcomes) {
    const bool whole = whole_cases_.contains(outcome.case_id);
    const auto unwanted = [&](const std::string& rule) {
      return !whole && !wanted_rules_.contains(rule);
    };
    std::erase_if(outcome.exercised, unwanted);
    std::erase_if(outcome.skipped, [&](const auto& skip) { return unwanted(skip.first); });
    if (outcome.findings.empty()) outcome.conversation.clear();
    reported.insert(outcome.exercised.begin(), outcome.exercised.end());
    for (const reports::Finding& finding : outcome.findings) {
      if (!unwanted(finding.rule)) reported.insert(finding.rule);
      if (IsFatal(finding.symptom)) crashed.insert(finding.rule);
    }
  }
  // In the suite's order, so that a report does not depend on which case happened to end first.
  std::map<std::string_view, std::size_t> position;
  for (const Case& test_case : suite_.cases) position.emplace(test_case.id, position.size() + 1);
  const auto rank = [&](const reports::Outcome& outcome) {
    return position.contains(outcome.case_id) ? position.at(outcome.case_id) : 0;
  };
  std::sort(outcomes.begin(), outcomes.end(),
            [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
  for (const Rule* rule : suite_.rules) {
    const bool asked = reported.contains(rule->id) && !excluded_rules_.contains(rule->id);
    if (crashed.erase(std::string(rule->id)) != 0 || asked)
      report.rules.push_back(Describe(*rule, outcomes));
  }
  for (const std::string& id : crashed) report.rules.push_back(Describe(*FindRule(id), outcomes));

  report.outcomes = std::move(outcomes);
}

}  // namespace pipecheck::conformance
