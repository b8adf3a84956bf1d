#include "reports/wording.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reference/trace/text.h"
#include "reports/coverage.h"
#include "reports/shell.h"
#include "reports/verdict/scenarios.h"

namespace pipecheck::reports {
namespace {

constexpr std::size_t kFindingsShown = 3;
constexpr std::size_t kCasesNamed = 4;
constexpr std::size_t kStderrLinesShown = 5;
constexpr std::size_t kLongestLine = 1000;

std::string Shown(std::string_view text) {
  return trace::Printable(text.substr(0, kLongestLine)) + (text.size() > kLongestLine ? "..." : "");
}

// Empty for a single occurrence in a run of one case.
std::string HowOften(const std::vector<Occurrence>& occurrences) {
  std::uint64_t times = 0;
  std::set<const Outcome*> cases;
  std::vector<std::string> named;
  for (const Occurrence& occurrence : occurrences) {
    times += occurrence.finding->count;
    if (cases.insert(occurrence.outcome).second && named.size() < kCasesNamed) {
      named.push_back(Shown(occurrence.outcome->case_id));
    }
  }
  const std::string seen = times == 1 ? "Seen once" : fmt::format("Seen {} times", times);
  if (named == std::vector<std::string>{"trace"}) return times == 1 ? "" : seen + ".";
  if (cases.size() == 1) return fmt::format("{}, in case {}.", seen, named[0]);
  return fmt::format("{}, in {} cases: {}{}.", seen, cases.size(), fmt::join(named, ", "),
                     cases.size() > named.size() ? " and others" : "");
}

std::string TitlesOf(const Verdict& verdict, FeatureStatus status) {
  std::vector<std::string> titles;
  for (const FeatureVerdict& feature : verdict.features) {
    if (feature.status == status) titles.push_back(TitleOf(feature, verdict));
  }
  return fmt::to_string(fmt::join(titles, ", "));
}

std::string StandingText(const Verdict& verdict) {
  switch (verdict.standing) {
    case Standing::kNoVerdict:
      return "no verdict";
    case Standing::kNotConforming:
      return "not conforming";
    case Standing::kScenarioFails:
      return "a scenario fails";
    case Standing::kNotAsClaimed:
      return verdict.BreaksAClaim() ? "not as claimed" : "a required rule was not tested";
    case Standing::kListOutOfDate:
      return "the list of known failures is out of date";
    case Standing::kOnlyKnownFailures:
      return "not conforming, with no new failure";
    case Standing::kFeatureFails:
      return "not conforming in " + TitlesOf(verdict, FeatureStatus::kFails) +
             ", with only warnings";
    case Standing::kNoFailureFound:
      return "no failure found";
    case Standing::kConforming:
      break;
  }
  const std::string untested = TitlesOf(verdict, FeatureStatus::kUntested);
  return untested.empty() ? "conforming" : "conforming (untested: " + untested + ")";
}

std::string UnfinishedText(const Obstacle& obstacle) {
  const std::string why = WordsOf(obstacle.reason);
  const std::vector<std::string>& cases = obstacle.cases;
  if (cases.front() == "trace" || cases.front() == "fuzz")
    return "The run is incomplete: " + why + ".";
  const auto named = std::span(cases).first(std::min(cases.size(), kCasesNamed));
  return fmt::format(
      "{} did not run to the end ({}{}): {}.{}", Counted(cases.size(), "case"),
      fmt::join(named, ", "), named.size() < cases.size() ? " and others" : "", why,
      obstacle.reason.cause == Cause::kRefused
          ? " If that is beyond the program's limits, leave the case out with --exclude."
          : "");
}

std::vector<std::string> PreloadedLibraries(const Report& report) {
  std::vector<std::string> paths;
  for (const ProgramFile& file : report.program.files) {
    if (file.preloaded) paths.push_back(file.path);
  }
  if (paths.empty() &&
      std::ranges::count(report.options, "--preload-armnn", &GivenOption::name) != 0)
    paths.emplace_back("that of --preload-armnn");
  return paths;
}

}  // namespace

std::string_view NameOf(Level level) { return level == Level::kMust ? "MUST" : "SHOULD"; }

std::string_view NameOf(Status status) {
  return std::array{"pass", "fail", "warn", "known", "skip"}[static_cast<std::size_t>(status)];
}

std::string_view NameOf(FeatureStatus status) {
  return std::array{"conforms", "fails", "absent", "untested"}.at(static_cast<std::size_t>(status));
}

std::string TitleOf(const FeatureVerdict& feature, const Verdict& verdict) {
  if (verdict.features.front().feature->peer == verdict.features.back().feature->peer)
    return std::string(feature.feature->name);
  return fmt::format("{} {}", NameOf(feature.feature->peer), feature.feature->name);
}

std::string ReasonOf(const FeatureVerdict& feature) {
  const std::string words = WordsOf(feature.reason);
  return feature.skipped_rule.empty() ? words : feature.skipped_rule + " was skipped: " + words;
}

std::string DetailsOf(const FeatureVerdict& feature) {
  std::vector<std::string> parts = feature.failures;
  for (const std::string& id : feature.known) parts.push_back(id + " (known)");
  if (feature.status == FeatureStatus::kConforms) {
    if (const std::string_view scope = ScopeOf(*feature.feature); !scope.empty())
      parts.emplace_back(scope);
    if (feature.warnings > 0) parts.push_back(Counted(feature.warnings, "warning"));
    if (feature.skipped > 0) parts.push_back(Counted(feature.skipped, "rule") + " skipped");
  }
  if (feature.reason) parts.push_back(ReasonOf(feature));
  return trace::Printable(fmt::to_string(fmt::join(parts, ", ")));
}

std::string_view ScopeOf(const Feature& feature) {
  const bool is_of_the_ledger = feature.peer == Peer::kTarget && feature.name == "values";
  return is_of_the_ledger ? "only for pipecheck's own test counters" : "";
}

std::string_view StatusOf(const ScenarioVerdict& scenario) {
  if (scenario.status == Status::kSkip) return "untested";
  if (scenario.status == Status::kKnown) return "fails as known";
  return scenario.status == Status::kPass ? "passes" : "fails";
}

std::string DetailsOf(const ScenarioVerdict& scenario) {
  if (scenario.status == Status::kSkip)
    return Shown(fmt::format("{} ({})", scenario.info->summary, WordsOf(scenario.reason)));
  std::vector<std::string> broken = scenario.rules;
  std::erase_if(broken, IsScenarioRule);
  return Shown(scenario.info->summary +
               (broken.empty() ? "" : fmt::format(" (it breaks {})", fmt::join(broken, ", "))));
}

std::string Describe(const Obstacle& obstacle) {
  using enum Obstacle::Kind;
  switch (obstacle.kind) {
    case kError:
      return obstacle.outcome->error;
    case kNothingExercised:
      return "No rule was exercised.";
    case kUnknownRequirement:
      return "--require " + obstacle.asked + " matches no rule that this run can judge.";
    case kUnknownClaim:
      return "--claim " + obstacle.asked + " names no feature of this kind of program.";
    case kUnfinished:
      return UnfinishedText(obstacle);
    case kFilterUntested:
      return "--filter " + obstacle.asked + " was not tested: " + WordsOf(obstacle.reason) + ".";
    case kScenarioUntested:
      return obstacle.asked + " was not tested: " + WordsOf(obstacle.reason) +
             (WordsOf(obstacle.reason).ends_with('?') ? "" : ".");
    case kAdapterUntested:
      break;
  }
  return "--adapter was given, but values were not tested: " + WordsOf(obstacle.reason) + ".";
}

std::string WhyPartial(const Extent& extent) {
  if (extent.finished < extent.cases)
    return fmt::format("{} of {} cases ran to their end", extent.finished, extent.cases);
  return extent.excludes ? "--exclude left some out" : "";
}

std::vector<std::string> CaveatsOf(const Report& report, const Verdict& verdict) {
  std::vector<std::string> lines;
  if (const Extent& extent = verdict.extent; extent.shallow_cases > 0) {
    lines.push_back(fmt::format(
        "The program is slow, so it got {} with less depth: shorter waits, and {} of {} steps. The "
        "least depth is {} steps a case. For more, raise --timeout-scale.",
        Counted(extent.shallow_cases, "case"), extent.played, extent.steps, kLeastDepth));
  }
  if (const std::vector<std::string> paths = PreloadedLibraries(report); !paths.empty()) {
    lines.push_back(Shown(fmt::format(
        "A preloaded library changed the program, which may behave otherwise without it: {}",
        fmt::join(paths, ", "))));
  }
  return lines;
}

std::string SectionTitle(std::string_view rule_id) {
  static const std::map<std::string_view, std::string_view> kTitles = {
      {"capture", "Captures"},   {"decoder", "Decoders"},     {"directory", "Counter directory"},
      {"host", "Hosts"},         {"job", "Per-job counters"}, {"metadata", "Stream metadata"},
      {"scenario", "Scenarios"}, {"selection", "Selections"}};
  const std::string_view section = rule_id.substr(0, rule_id.find('.'));
  std::string title = Shown(kTitles.contains(section) ? kTitles.at(section) : section);
  if (!title.empty())
    title[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(title[0])));
  return title;
}

std::string Counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string SpecificationLink(const std::string& rule_id) {
  // The first glob that matches counts.
  static const std::vector<std::pair<std::string, std::string>> kSections{
      {"*.no-sanitizer-report", "rules"},
      {"framing.*", "framing"},
      {"metadata.*", "stream-metadata"},
      {"directory.*", "counter-directory"},
      {"text.*", "common-types"},
      {"selection.*", "periodic-selection"},
      {"job.*", "per-job-selection"},
      {"capture.*", "captures"},
      {"timeline.directory-layout", "timeline-directory"},
      {"timeline.directory-whole", "timeline-directory"},
      {"timeline.current-form", "older-forms"},
      {"timeline.messages-as-declared", "timeline-messages"},
      {"timeline.relationship-type", "timeline-messages"},
      {"timeline.*activation*", "what-a-target-does"},
      {"timeline.directory-*", "what-a-target-does"},
      {"timeline.*", "what-a-timeline-means"},
      {"values.*", "values"},
      {"host.*", "what-a-host-does"},
      {"decoder.*", "decoder"},
      {"*", "what-a-target-does"}};
  const auto found = std::ranges::find_if(
      kSections, [&](const auto& each) { return MatchesGlob(each.first, rule_id); });
  return PIPECHECK_SPECIFICATION_URL "#" + found->second;
}

std::string Where(const Place& place) {
  const char* const sender = place.sender == Side::kTarget ? "target" : "host";
  const std::string connection =
      place.connection != 0 ? fmt::format(", on connection {}", place.connection) : "";
  if (place.hang_up)
    return fmt::format("At: the {}'s hang-up, after {} of its stream{}.", sender,
                       Counted(place.offset, "byte"), connection);
  const std::string bytes = place.length > 1 ? fmt::format("bytes {} to {}", place.offset,
                                                           place.offset + place.length - 1)
                                             : fmt::format("byte {}", place.offset);
  return fmt::format("At: the {}'s packet {}, {} of its stream{}.", sender, place.packet, bytes,
                     connection);
}

std::string SubjectName(const Report& report) {
  for (const Outcome& outcome : report.outcomes) {
    if (!outcome.implementation) continue;
    const Implementation& who = *outcome.implementation;
    std::string name = Shown(who.info.empty() ? who.process_name : who.info);
    if (who.software_version.empty() && name.empty()) continue;
    if (who.software_version.empty()) return name;
    return fmt::format("{}{}\"{}\"", name, name.empty() ? "" : " ", Shown(who.software_version));
  }
  return report.subject.empty() ? "The implementation" : Shown(report.subject);
}

std::string ConclusionOf(const Report& report, const Verdict& verdict) {
  std::string text = StandingText(verdict);
  if (!report.filters.empty()) text += " (filtered)";
  if (report.shard) text += fmt::format(" (shard {}/{})", report.shard->index, report.shard->count);
  if (verdict.extent.partial()) text += " (partial: " + WhyPartial(verdict.extent) + ")";
  if (verdict.extent.shallow_cases > 0) text += " (with less depth)";
  if (!PreloadedLibraries(report).empty()) text += " (with a preloaded library)";
  return text;
}

std::string CountsOf(const Verdict& verdict) {
  const std::size_t known = verdict.Count(Status::kKnown);
  return fmt::format(
      "{} passed, {} failed, {}{}, {} skipped", Counted(verdict.Count(Status::kPass), "rule"),
      verdict.Count(Status::kFail), known > 0 ? Counted(known, "known failure") + ", " : "",
      Counted(verdict.Count(Status::kWarn), "warning"), verdict.Count(Status::kSkip));
}

std::string Summary(const Report& report, const Verdict& verdict) {
  return fmt::format("{}: {}. {} ({:.1f} s)", SubjectName(report), ConclusionOf(report, verdict),
                     CountsOf(verdict), report.seconds);
}

std::vector<std::string> NotesOf(const Report& report) {
  std::set<std::string_view> seen;
  std::vector<std::string> lines;
  const auto add = [&](const std::vector<std::string>& notes) {
    for (const std::string& note : notes) {
      if (seen.insert(note).second) lines.push_back(trace::Printable(note));
    }
  };
  add(report.notes);
  const std::vector<std::string> coverage{CoverageOf(report.outcomes)};
  if (!coverage.front().empty()) add(coverage);
  for (const Outcome& outcome : report.outcomes) add(outcome.notes);
  std::set<std::string_view> told;
  for (const RuleInfo& rule : report.rules) told.insert(rule.id);
  for (const Outcome& outcome : report.outcomes) {
    for (const Finding& finding : outcome.findings) {
      if (!told.insert(finding.rule).second) continue;
      lines.push_back(fmt::format(
          "Case {} also broke {}, which was left out of this run and so does not count. {}",
          Shown(outcome.case_id), Shown(finding.rule), Sentence(finding)));
    }
  }
  return lines;
}

std::vector<std::string> MeasurementsOf(const Report& report) {
  std::set<std::string_view> seen;
  std::vector<std::string> lines;
  for (const Outcome& outcome : report.outcomes) {
    for (const Measurement& figure : outcome.measurements) {
      if (!seen.insert(figure.name).second) continue;
      const bool count = figure.unit.empty() && figure.value == std::floor(figure.value);
      const int decimals = count || figure.value >= 100 ? 0 : 2;
      const std::string value = fmt::format("{:.{}f}", figure.value, decimals);
      lines.push_back(
          trace::Printable(trace::Trim(figure.name + ": " + value + " " + figure.unit)));
    }
  }
  return lines;
}

std::string Sentence(const Finding& finding) {
  if (finding.expected.empty()) return Shown(finding.actual);
  return fmt::format("Expected {}{} {}", Shown(finding.expected),
                     finding.expected.ends_with('.') ? "" : ".", Shown(finding.actual));
}

std::vector<std::string> Explain(const RuleVerdict& rule) {
  if (rule.occurrences.empty()) {
    return {"--require demands it, but it was skipped: " + Shown(WordsOf(rule.skip))};
  }
  std::vector<std::string> lines;
  std::set<std::string> said;
  const auto say = [&](const std::string& line) {
    if (!line.empty() && said.insert(line).second) lines.push_back(line);
  };
  const Outcome& outcome = *rule.occurrences.front().outcome;
  for (std::size_t i = 0; i < std::min(rule.occurrences.size(), kFindingsShown); ++i) {
    if (rule.occurrences[i].outcome != &outcome) break;
    const Finding& finding = *rule.occurrences[i].finding;
    if (said.contains(Sentence(finding))) continue;
    say(Shown(finding.context));
    say(Sentence(finding));
    if (finding.place) say(Where(*finding.place));
    if (!finding.hint.empty()) say("Likely cause: " + Shown(finding.hint));
    std::istringstream excerpt(finding.sanitizer);
    for (std::string line; std::getline(excerpt, line);)
      lines.push_back("sanitizer: " + Shown(line));
  }
  // Another case may have been the one to recognise the cause.
  const auto hinted = std::find_if(rule.occurrences.begin(), rule.occurrences.end(),
                                   [](const Occurrence& s) { return !s.finding->hint.empty(); });
  if (hinted != rule.occurrences.end()) {
    say("Likely cause: " + Shown(hinted->finding->hint));
  } else if (!rule.rule->usual_cause.empty()) {
    say("Usual cause: " + Shown(rule.rule->usual_cause));
  }
  if (rule.other_symptom) {
    say(fmt::format("The list of known failures has this rule, but not with the symptom \"{}\".",
                    NameOf(rule.occurrences.front().finding->symptom)));
  }
  say(HowOften(rule.occurrences));
  if (!IsScenarioRule(rule.rule->id)) say("Specification: " + SpecificationLink(rule.rule->id));
  // The end of a sanitizer's report says less than its start.
  const bool sanitized = !rule.occurrences.front().finding->sanitizer.empty();
  const Outcome told{.stderr_tail = sanitized ? "" : outcome.stderr_tail, .repeat = outcome.repeat};
  std::ranges::move(StderrAndRepeat(told), std::back_inserter(lines));
  return lines;
}

std::vector<std::string> DescribeProgram(const Program& program) {
  std::vector<std::string> lines;
  lines.reserve(program.files.size());
  for (const ProgramFile& file : program.files) {
    lines.push_back(trace::Printable(fmt::format(
        "{}{}: {}{}",
        std::array{"Executable", "Script", "Library"}.at(static_cast<std::size_t>(file.role)),
        file.path.empty() ? "" : " " + file.path,
        file.sha256.empty() ? "not known, because " + file.unknown : "SHA-256 " + file.sha256,
        file.build_id.empty() ? "" : ", build id " + file.build_id)));
  }
  if (!program.unknown.empty())
    lines.push_back("Not known, because " + Shown(program.unknown) + ".");
  return lines;
}

std::string DescribeOptions(const Report& report) {
  std::vector<std::string> words;
  for (const GivenOption& option : report.options) {
    words.push_back(option.name);
    if (!option.value.empty()) words.push_back(option.value);
  }
  return ShellCommand(words);
}

std::string ExplainNowPassing(const KnownFailure& known) {
  return fmt::format("It is listed as a known failure{}, but now passes. Take it off the list.",
                     known.case_id.empty() ? "" : " of case " + Shown(known.case_id));
}

std::vector<std::string> StderrAndRepeat(const Outcome& outcome) {
  std::vector<std::string> lines;
  std::istringstream tail(outcome.stderr_tail);
  for (std::string line; std::getline(tail, line);) {
    if (!trace::Trim(line).empty()) lines.push_back("stderr: " + Shown(trace::Trim(line)));
    if (lines.size() > kStderrLinesShown) lines.erase(lines.begin());
  }
  if (!outcome.repeat.empty()) lines.push_back("Repeat: " + trace::Printable(outcome.repeat));
  return lines;
}

}  // namespace pipecheck::reports
