#include "reports/known_failures.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <sstream>
#include <stdexcept>

#include <fmt/format.h>

#include "reference/trace/text.h"
#include "reports/wording.h"

namespace pipecheck::reports {
namespace {

constexpr const char* kIntermittent = "intermittent";

KnownFailure ReadEntry(std::vector<std::string> words, const Ids& ids) {
  const bool intermittent = words.size() > 1 && words.back() == kIntermittent;
  if (intermittent) words.pop_back();
  const auto quote = [](const std::string& word) { return trace::Printable(word.substr(0, 80)); };
  if (!ids.rules.contains(words[0])) {
    throw std::runtime_error(
        fmt::format("there is no rule \"{}\". `pipecheck rules` lists them.", quote(words[0])));
  }
  if (words.size() > 2) {
    throw std::runtime_error(
        "expected a rule id and at most one case id, and then perhaps \"intermittent\". A comment "
        "starts with #.");
  }
  if (words.size() == 2 && !ids.cases.contains(words[1])) {
    throw std::runtime_error(fmt::format("there is no case \"{}\". {}", quote(words[1]),
                                         ids.rules.contains(words[1])
                                             ? "Give each rule its own line."
                                             : "A comment starts with #."));
  }
  return {words[0], words.size() == 2 ? words[1] : "", intermittent};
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
    std::vector<std::string> words;
    for (std::string word; words.size() < 4 && stream >> word;) words.push_back(word);
    if (words.empty()) continue;
    try {
      list.push_back(ReadEntry(words, ids));
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("line {}: {}", number, error.what()));
    }
  }
  return list;
}

std::string WriteKnownFailures(const Report& report, const Verdict& verdict) {
  std::map<std::string, std::set<std::string>> cases_by_rule;
  for (const KnownFailure& known : report.policy.known_failures) {
    const auto& mended = verdict.now_passing;
    if (std::find(mended.begin(), mended.end(), known) == mended.end()) {
      std::string rest = known.case_id;
      if (known.intermittent) rest += (rest.empty() ? "" : " ") + std::string(kIntermittent);
      cases_by_rule[known.rule].insert(rest);
    }
  }
  std::map<std::string, std::string> comments;
  for (const RuleVerdict& rule : verdict.rules) {
    comments[rule.rule->id] =
        fmt::format("# {}: {}\n", NameOf(rule.rule->level), trace::Printable(rule.rule->text));
    if (!rule.occurrences.empty() && rule.status != Status::kKnown)
      cases_by_rule[rule.rule->id] = {""};
  }

  std::string text = fmt::format(
      "# Known failures of {}.\n# One rule id a line, optionally followed by a case id.\n",
      SubjectName(report));
  for (const auto& [rule, cases] : cases_by_rule) {
    text += "\n" + comments[rule];
    for (const std::string& id : cases) text += id.empty() ? rule + "\n" : rule + " " + id + "\n";
  }
  return text;
}

}  // namespace pipecheck::reports
