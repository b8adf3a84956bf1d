#include "reports/known_failures.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <sstream>
#include <stdexcept>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reference/trace/text.h"
#include "reports/verdict/scenarios.h"
#include "reports/wording.h"

namespace pipecheck::reports {
namespace {

constexpr const char* kIntermittent = "intermittent";

constexpr std::string_view kSymptoms = "symptom=";

std::string Quote(const std::string& word) { return trace::Printable(word.substr(0, 80)); }

std::set<Symptom> ReadSymptoms(const std::string& names) {
  std::set<Symptom> symptoms;
  std::istringstream stream(names + ",");
  for (std::string name; std::getline(stream, name, ',');) {
    const auto* const found = std::ranges::find(kSymptomNames, name);
    if (found == kSymptomNames.end()) {
      throw std::runtime_error(fmt::format(
          "there is no symptom \"{}\". Give some of these, with commas and no spaces: {}.",
          Quote(name), fmt::join(kSymptomNames, ",")));
    }
    symptoms.insert(static_cast<Symptom>(found - kSymptomNames.begin()));
  }
  return symptoms;
}

KnownFailure ReadEntry(const std::string& rule, std::istream& rest, const Ids& ids) {
  // One list may serve runs with other scenarios, or none.
  if (!ids.rules.contains(rule) && !IsScenarioRule(rule)) {
    throw std::runtime_error(
        fmt::format("there is no rule \"{}\". `pipecheck rules` lists them.", Quote(rule)));
  }
  KnownFailure entry{rule};
  for (std::string word; rest >> word;) {
    if (word == kIntermittent) {
      entry.intermittent = true;
    } else if (word.starts_with(kSymptoms)) {
      entry.symptoms.merge(ReadSymptoms(word.substr(kSymptoms.size())));
    } else if (!entry.case_id.empty()) {
      throw std::runtime_error(
          "expected a rule id and at most one case id, and then perhaps \"symptom=...\" and "
          "\"intermittent\". A comment starts with #.");
    } else if (IsScenarioCase(word) || ids.cases.contains(word)) {
      entry.case_id = word;
    } else if (!ids.retired_cases.contains(word)) {
      throw std::runtime_error(fmt::format(
          "there is no case \"{}\". {}", Quote(word),
          ids.rules.contains(word) ? "Give each rule its own line." : "A comment starts with #."));
    }
  }
  return entry;
}

std::string LineOf(const KnownFailure& entry) {
  std::string line = entry.rule;
  if (!entry.case_id.empty()) line += " " + entry.case_id;
  for (const Symptom symptom : entry.symptoms) {
    line += symptom == *entry.symptoms.begin() ? fmt::format(" {}", kSymptoms) : ",";
    line += NameOf(symptom);
  }
  if (entry.intermittent) line += fmt::format(" {}", kIntermittent);
  return line + "\n";
}

// Makes the rule's entries cover all that was seen of it.
void Cover(const RuleVerdict& rule, std::vector<KnownFailure>& entries) {
  KnownFailure general{rule.rule->id};
  for (const Occurrence& each : rule.occurrences) {
    if (each.status != Status::kKnown) general.symptoms.insert(each.finding->symptom);
  }
  if (general.symptoms.empty()) return;
  const auto listed = std::ranges::find(entries, "", &KnownFailure::case_id);
  if (listed == entries.end()) return entries.push_back(std::move(general));
  listed->symptoms.merge(general.symptoms);
}

}  // namespace

std::vector<KnownFailure> ReadKnownFailures(std::string_view text, const Ids& ids) {
  if (text.starts_with(trace::kByteOrderMark)) text.remove_prefix(trace::kByteOrderMark.size());
  if (text.find('\0') != std::string_view::npos) {
    throw std::runtime_error("line 1: this is not UTF-8 text. If it is UTF-16, save it as UTF-8.");
  }
  std::vector<KnownFailure> list;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view whole = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(whole.size());
    if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);

    std::string line(whole.substr(0, whole.find('#')));
    for (char& c : line) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    std::istringstream stream(line);
    std::string rule;
    if (!(stream >> rule)) continue;
    try {
      list.push_back(ReadEntry(IsScenarioCase(rule) ? RuleOfScenario(rule) : rule, stream, ids));
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("line {}: {}", number, error.what()));
    }
  }
  return list;
}

std::string WriteKnownFailures(const Report& report, const Verdict& verdict) {
  std::map<std::string, std::vector<KnownFailure>> by_rule;
  for (const KnownFailure& known : report.policy.known_failures) {
    const auto is_it = [&](const KnownFailure& mended) {
      return !known.intermittent && mended.rule == known.rule && mended.case_id == known.case_id;
    };
    if (std::ranges::none_of(verdict.now_passing, is_it)) by_rule[known.rule].push_back(known);
  }
  std::map<std::string, std::string> comments;
  for (const RuleVerdict& rule : verdict.rules) {
    comments[rule.rule->id] =
        fmt::format("# {}: {}\n", NameOf(rule.rule->level), trace::Printable(rule.rule->text));
    if (!rule.occurrences.empty()) Cover(rule, by_rule[rule.rule->id]);
  }

  std::string text = fmt::format(
      "# Known failures of {}.\n# One rule id a line, which a case id or symptoms may limit.\n",
      SubjectName(report));
  for (const auto& [rule, entries] : by_rule) {
    std::set<std::string> lines;
    for (const KnownFailure& entry : entries) lines.insert(LineOf(entry));
    text += fmt::format("\n{}{}", comments[rule], fmt::join(lines, ""));
  }
  return text;
}

}  // namespace pipecheck::reports
