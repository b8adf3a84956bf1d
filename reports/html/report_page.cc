#include <algorithm>
#include <array>
#include <iterator>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/html/diagram.h"
#include "reports/html/html.h"
#include "reports/html/specification.h"
#include "reports/verdict/scenarios.h"
#include "reports/wording.h"

namespace pipecheck::reports {
namespace html {
namespace {

// Of one rule. Each further finding would add little but size.
constexpr std::size_t kFindingsOpened = 2;
constexpr std::size_t kFindingsListed = 8;

struct Group {
  Status status;
  const char* heading;
};
constexpr std::array<Group, 5> kGroups{{{Status::kFail, "Failed"},
                                        {Status::kWarn, "Warnings"},
                                        {Status::kKnown, "Known failures"},
                                        {Status::kSkip, "Skipped"},
                                        {Status::kPass, "Passed"}}};

View FindingView(const Occurrence& occurrence, bool opened) {
  const Finding& finding = *occurrence.finding;
  const Outcome& outcome = *occurrence.outcome;
  return Object({{"case", Text(outcome.case_id)},
                 {"count", Text(finding.count > 1 ? std::to_string(finding.count) : "")},
                 {"context", Text(finding.context)},
                 {"sentence", Sentence(finding)},
                 {"hint", Text(finding.hint)},
                 {"sanitizer", Lines(finding.sanitizer)},
                 {"place", Text(finding.place ? Where(*finding.place) : "")},
                 {"diagram", opened ? DiagramView(outcome, finding) : false},
                 {"stderr", Lines(opened ? outcome.stderr_tail : "")},
                 {"repeat", Text(outcome.repeat)}});
}

View RuleView(const RuleVerdict& rule, const Verdict& verdict) {
  View findings = List();
  const std::size_t listed = std::min(rule.occurrences.size(), kFindingsListed);
  View further = List();
  for (std::size_t i = 0; i < listed; ++i) {
    (i == 0 ? findings : further).push_back(FindingView(rule.occurrences[i], i < kFindingsOpened));
  }
  const std::size_t total = rule.occurrences.size();
  std::set<std::string> cases;
  for (const Occurrence& occurrence : rule.occurrences) cases.insert(occurrence.outcome->case_id);
  return Object(
      {{"id", Text(rule.rule->id)},
       {"feature", FeatureName(*rule.rule)},
       {"statuses", FilterStatuses(rule, verdict)},
       {"explanation", WhyAWarningFails(rule)},
       {"cases", Text(total > 1 ? fmt::to_string(fmt::join(cases, ", ")) : "")},
       {"usual_cause", Text(total > 0 ? rule.rule->usual_cause : "")},
       {"anchor", Text(IsScenarioRule(rule.rule->id) ? "" : SpecificationAnchor(rule.rule->id))},
       {"level", std::string(NameOf(rule.rule->level))},
       {"text", Text(rule.rule->text)},
       {"evidence", Text(rule.rule->evidence)},
       {"skip_reason", Text(WordsOf(rule.skip))},
       {"required", rule.status == Status::kFail && total == 0},
       {"broken", total > 0 || rule.status == Status::kFail},
       {"findings", findings},
       {"further", further},
       {"further_count", Text(total > 1 ? Counted(total - 1, "more finding") : "")},
       {"unlisted", Text(total > listed ? std::to_string(total - listed) : "")}});
}

View GroupView(const Group& group, const Verdict& verdict) {
  std::vector<std::pair<std::string, View>> sections;
  for (const RuleVerdict& rule : verdict.rules) {
    if (rule.status != group.status) continue;
    const std::string title = SectionTitle(rule.rule->id);
    auto section =
        std::ranges::find_if(sections, [&](const auto& each) { return each.first == title; });
    (section == sections.end() ? sections.emplace_back(title, List()) : *section)
        .second.push_back(RuleView(rule, verdict));
  }
  View list = List();
  for (const auto& [title, rules] : sections)
    list.push_back(Object({{"section", Text(title)}, {"rules", rules}}));
  return Object({{"status", std::string(NameOf(group.status))},
                 {"heading", group.heading},
                 {"total", std::to_string(verdict.Count(group.status))},
                 {"sections", list}});
}

View RecordView(const Report& report) {
  View facts = List();
  const auto add = [&](const char* term, const std::string& value, bool code = false) {
    if (!value.empty())
      facts.push_back(Object({{"term", term}, {"value", Text(value)}, {"code", code}}));
  };
  const auto introduced = std::ranges::find_if(
      report.outcomes, [](const Outcome& each) { return each.implementation.has_value(); });
  if (introduced != report.outcomes.end()) {
    const Implementation& who = *introduced->implementation;
    add("Implementation", who.info);
    add("Software", who.software_version);
    add("Hardware", who.hardware_version);
    add("Process", who.process_name);
  }
  add("Suite", "pipecheck " + report.suite_version);
  if (!report.specification_version.empty())
    add("Specification", "version " + report.specification_version);
  add("Date", report.date);
  // A case that could not run, for want of an adapter for instance, has an outcome too.
  const auto judged = std::ranges::count_if(report.outcomes, [](const Outcome& each) {
    return !each.exercised.empty() || !each.findings.empty();
  });
  add("Run", fmt::format("{} judged in {:.1f} s", Counted(judged, "case"), report.seconds));
  add("Command", report.command, true);
  return facts;
}

View ProblemsView(const Report& report, const Verdict& verdict) {
  View problems = List();
  for (const Obstacle& each : verdict.obstacles) {
    problems.push_back(
        Object({{"problem", Text(Describe(each))},
                {"stderr", Lines(each.outcome != nullptr ? each.outcome->stderr_tail : "")}}));
  }
  for (const std::string& caveat : CaveatsOf(report, verdict))
    problems.push_back(Object({{"problem", caveat}, {"stderr", false}}));
  for (const KnownFailure& known : verdict.now_passing) {
    problems.push_back(Object(
        {{"problem", Text(known.rule + ": " + ExplainNowPassing(known))}, {"stderr", false}}));
  }
  return problems;
}

View TextList(const std::vector<std::string>& lines) {
  if (lines.empty()) return false;
  View list = List();
  for (const std::string& line : lines) list.push_back(Object({{"line", line}}));
  return Object({{"lines", list}});
}

View ReportView(const Report& report, const Verdict& verdict) {
  View groups = List();
  for (const Group& group : kGroups) {
    if (verdict.Count(group.status) > 0) groups.push_back(GroupView(group, verdict));
  }
  const char* tone = verdict.conclusion() == Conclusion::kNoVerdict ? "skip" : "fail";
  if (verdict.conclusion() == Conclusion::kPassed)
    tone = verdict.standing < Standing::kNoFailureFound ? "known" : "pass";
  View features = List();
  for (const FeatureVerdict& feature : verdict.features) {
    View view = FeatureView(&feature);
    view.set("feature", TitleOf(feature, verdict));
    features.push_back(view);
  }
  View scenarios = List();
  for (const ScenarioVerdict& each : verdict.scenarios) {
    scenarios.push_back(Object({{"case", Text(each.info->id)},
                                {"rule", Text(RuleOfScenario(each.info->id))},
                                {"word", std::string(StatusOf(each))},
                                {"details", DetailsOf(each)},
                                {"hash", Text(each.info->sha256)}}));
  }
  Program own = report.program;
  Program libraries;
  const auto is_library = [](const ProgramFile& file) {
    return file.role == ProgramFile::Role::kLibrary;
  };
  std::ranges::copy_if(own.files, std::back_inserter(libraries.files), is_library);
  std::erase_if(own.files, is_library);
  return Object({{"features", features},
                 {"scenarios", verdict.scenarios.empty() ? false : Object({{"each", scenarios}})},
                 {"program", TextList(DescribeProgram(own))},
                 {"libraries", TextList(DescribeProgram(libraries))},
                 {"page_title", Summary(report, verdict)},
                 {"subject", SubjectName(report)},
                 {"conclusion", ConclusionOf(report, verdict)},
                 {"tone", tone},
                 {"facts", RecordView(report)},
                 {"problems", ProblemsView(report, verdict)},
                 {"notes", TextList(NotesOf(report))},
                 {"measurements", TextList(MeasurementsOf(report))},
                 {"groups", groups},
                 {"chapters", SpecificationView()}});
}

}  // namespace
}  // namespace html

std::string RenderHtml(const Report& report, const Verdict& verdict) {
  return html::RenderAsset("report", html::ReportView(report, verdict));
}

}  // namespace pipecheck::reports
