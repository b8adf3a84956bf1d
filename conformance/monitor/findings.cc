#include "conformance/monitor/findings.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "conformance/rules/tolerances.h"

namespace pipecheck::conformance {

void Findings::Exercise(const Rule& rule) {
  if (!Judges(rule) || excused_.contains(&rule)) return;
  if (std::ranges::count(exercised_, &rule) != 0) return;
  exercised_.push_back(&rule);
  outcome_.skipped.erase(*outcome_.exercised.emplace(rule.id).first);
}

void Findings::Exercise(RuleList rules) {
  for (const Rule* rule : rules) Exercise(*rule);
}

void Findings::Fail(const Rule& rule, Breach breach) {
  if (!Judges(rule)) own_breaches_.insert(&rule);
  if (!Judges(rule) || excused_.contains(&rule)) return;
  for (reports::Finding& earlier : outcome_.findings) {
    if (earlier.rule == rule.id && earlier.hint == breach.hint &&
        earlier.symptom == breach.symptom) {
      ++earlier.count;
      return;
    }
  }
  Exercise(rule);
  outcome_.findings.push_back({std::string(rule.id),
                               breach.context.empty() ? context_ : breach.context,
                               std::move(breach.expected), std::move(breach.actual),
                               std::move(breach.hint), breach.place, 1, breach.symptom});
}

void Findings::Sign(const Rule& rule, Breach breach, std::uint64_t count) {
  if (!Judges(rule) || excused_.contains(&rule)) return;
  std::erase_if(outcome_.signs, [&](const reports::Finding& sign) { return sign.rule == rule.id; });
  outcome_.signs.push_back({.rule = std::string(rule.id),
                            .expected = std::move(breach.expected),
                            .actual = std::move(breach.actual),
                            .count = count,
                            .symptom = breach.symptom});
}

void Findings::LoseFraming(const Rule& rule, Breach breach, const Place& from) {
  std::erase_if(outcome_.findings, [&](const reports::Finding& finding) {
    const bool of_garbage = finding.place && finding.place->sender == from.sender &&
                            finding.place->connection == from.connection &&
                            finding.place->offset >= from.offset;
    if (!of_garbage) return false;
    outcome_.excused.insert(finding.rule);
    outcome_.exercised.erase(finding.rule);
    std::erase(exercised_, FindRule(finding.rule));
    return true;
  });
  Fail(rule, std::move(breach));
}

void Findings::Skip(const Rule& rule, const Reason& reason) {
  const std::string id(rule.id);
  if (!outcome_.exercised.contains(id)) outcome_.skipped.emplace(id, reason);
}

void Findings::Measure(const char* name, double value, const char* unit) {
  if (!measures) return;
  std::erase_if(outcome_.measurements, [&](const auto& earlier) { return earlier.name == name; });
  outcome_.measurements.push_back({name, value, unit});
}

void Findings::Note(const std::string& note) {
  if (std::ranges::count(outcome_.notes, note) == 0) outcome_.notes.push_back(note);
}

void Findings::Excuse(RuleList rules) {
  for (const Rule* rule : rules) {
    if (excused_.insert(rule).second) outcome_.excused.emplace(rule->id);
  }
}

bool Findings::Failed(const Rule& rule) const {
  return std::ranges::count(outcome_.findings, rule.id, &reports::Finding::rule) != 0;
}

void CannotTell(std::string_view rule, const Reason& reason, reports::Outcome& outcome) {
  if (std::ranges::count(outcome.findings, rule, &reports::Finding::rule) != 0) return;
  outcome.exercised.erase(std::string(rule));
  outcome.skipped[std::string(rule)] = reason;
}

void PoolSigns(std::vector<reports::Outcome>& outcomes) {
  std::map<std::string, std::uint64_t> totals;
  for (const reports::Outcome& outcome : outcomes) {
    for (const reports::Finding& sign : outcome.signs) totals[sign.rule] += sign.count;
  }
  for (reports::Outcome& outcome : outcomes) {
    for (reports::Finding& sign : std::exchange(outcome.signs, {})) {
      if (totals[sign.rule] < tolerance::kUnfinishedRuns) continue;
      sign.actual += fmt::format(" All cases together had {}.", totals[sign.rule]);
      outcome.exercised.insert(sign.rule);
      outcome.findings.push_back(std::move(sign));
    }
  }
}

void PoolSessions(std::vector<reports::Outcome>& outcomes) {
  std::set<std::pair<std::string, Symptom>> in_first_sessions;
  for (const reports::Outcome& outcome : outcomes) {
    for (const reports::Finding& finding : outcome.findings) {
      if (finding.place && finding.place->connection == 0)
        in_first_sessions.emplace(finding.rule, finding.symptom);
    }
  }
  for (reports::Outcome& outcome : outcomes) {
    for (reports::Finding& finding : outcome.findings) {
      const std::string plain = std::exchange(finding.by_itself, {});
      if (!in_first_sessions.contains({plain, finding.symptom})) continue;
      outcome.exercised.erase(finding.rule);
      outcome.skipped[finding.rule] = StoppedBy(plain);
      if (outcome.unfinished == StoppedBy(finding.rule)) outcome.unfinished = StoppedBy(plain);
      outcome.exercised.insert(plain);
      outcome.skipped.erase(plain);
      finding.rule = plain;
    }
  }
}

bool AddSanitizerReport(const Rule& rule, const std::string& report, reports::Outcome& outcome) {
  const auto skip = outcome.skipped.find(std::string(rule.id));
  if (report.empty() ||
      (skip != outcome.skipped.end() && skip->second.cause == Cause::kSanitizerStarved))
    return false;
  const auto crash =
      std::ranges::find_if(outcome.findings, reports::IsFatal, &reports::Finding::symptom);
  if (crash != outcome.findings.end()) {
    if (crash->sanitizer.empty()) crash->sanitizer = report;
    return false;
  }
  outcome.exercised.emplace(rule.id);
  outcome.findings.push_back({.rule = std::string(rule.id),
                              .expected = "no report from a sanitizer",
                              .actual = "The program wrote one to standard error.",
                              .symptom = Symptom::kSanitizer,
                              .sanitizer = report});
  return true;
}

}  // namespace pipecheck::conformance
