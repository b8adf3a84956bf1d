#include "reports/junit.h"

#include <algorithm>
#include <map>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <pugixml.hpp>

#include "reference/trace/text.h"
#include "reports/verdict/scenarios.h"
#include "reports/wording.h"

namespace pipecheck::reports {
namespace {

void SetAttribute(pugi::xml_node node, const char* name, std::string_view value) {
  node.append_attribute(name) = trace::Printable(value).c_str();
}

pugi::xml_node AddTestCase(pugi::xml_node suite, std::string_view group, std::string_view name) {
  pugi::xml_node test = suite.append_child("testcase");
  SetAttribute(test, "classname", group);
  SetAttribute(test, "name", name);
  return test;
}

// `objection` says why it fails whatever its status, or is empty.
void AddRule(pugi::xml_node suite, const RuleVerdict& rule, const std::string& objection) {
  const RuleInfo& info = *rule.rule;
  pugi::xml_node test = AddTestCase(suite, info.id.substr(0, info.id.find('.')), info.id);
  const bool explained = rule.status != Status::kPass && rule.status != Status::kSkip;
  const std::string details =
      !explained ? ""
                 : fmt::format("{}: {}\n{}\n", NameOf(info.level), trace::Printable(info.text),
                               fmt::join(Explain(rule), "\n"));
  if (rule.status == Status::kFail || !objection.empty()) {
    pugi::xml_node failure = test.append_child("failure");
    SetAttribute(failure, "message",
                 rule.status != Status::kFail ? objection
                 : rule.occurrences.empty()   ? Explain(rule).front()
                                              : Sentence(*rule.occurrences.front().finding));
    SetAttribute(failure, "type", NameOf(info.level));
    failure.text() = (details + objection).c_str();
    return;
  }
  if (rule.status == Status::kPass) return;
  // GitLab shows only the element's text, and nothing of a test that passes. Of a skipped test,
  // Jenkins shows only the message.
  const char* const kind = rule.status == Status::kKnown ? "known failure" : "warning";
  pugi::xml_node skipped = test.append_child("skipped");
  SetAttribute(
      skipped, "message",
      explained ? fmt::format("{}: {}", kind, fmt::join(Explain(rule), " ")) : WordsOf(rule.skip));
  skipped.text() =
      (explained ? fmt::format("{}: {}", kind, details) : trace::Printable(WordsOf(rule.skip)))
          .c_str();
  if (explained) test.append_child("system-out").text() = details.c_str();
}

void AddClaim(pugi::xml_node suite, const FeatureVerdict& feature, const Verdict& verdict) {
  pugi::xml_node test = AddTestCase(suite, "claim", TitleOf(feature, verdict));
  if (!feature.BreaksAClaim()) return;
  const std::string text = fmt::format("The feature is claimed, but its status is \"{}\": {}",
                                       NameOf(feature.status), DetailsOf(feature));
  pugi::xml_node failure = test.append_child("failure");
  SetAttribute(failure, "message", text);
  failure.text() = text.c_str();
}

void AddError(pugi::xml_node suite, std::size_t number, const Obstacle& obstacle) {
  // GitLab ignores a test whose name it has seen.
  const std::string name = number == 1 ? "verdict" : fmt::format("verdict {}", number);
  const std::string error = Describe(obstacle);
  std::vector<std::string> lines{trace::Printable(error)};
  if (obstacle.outcome != nullptr)
    std::ranges::move(StderrAndRepeat(*obstacle.outcome), std::back_inserter(lines));
  pugi::xml_node node = AddTestCase(suite, "pipecheck", name).append_child("error");
  SetAttribute(node, "message", error);
  node.text() = fmt::to_string(fmt::join(lines, "\n")).c_str();
}

}  // namespace

std::string RenderJunit(const Report& report, const Verdict& verdict) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("testsuites");
  pugi::xml_node suite = root.append_child("testsuite");
  SetAttribute(suite, "name", "pipecheck: " + SubjectName(report));
  SetAttribute(suite, "timestamp", report.date.substr(0, report.date.find('Z')));

  pugi::xml_node properties = suite.append_child("properties");
  for (const auto& [name, value] :
       {std::pair("suite_version", report.suite_version), std::pair("command", report.command)}) {
    pugi::xml_node property = properties.append_child("property");
    SetAttribute(property, "name", name);
    SetAttribute(property, "value", value);
  }

  std::map<std::string, std::string> objections;
  for (const KnownFailure& known : verdict.now_passing)
    objections[known.rule] = ExplainNowPassing(known);
  for (const ScenarioVerdict& scenario : verdict.scenarios) {
    const std::string own = RuleOfScenario(scenario.info->id);
    if (scenario.status == Status::kFail && std::ranges::count(scenario.rules, own) == 0)
      objections[own] = DetailsOf(scenario);
  }
  for (const RuleVerdict& rule : verdict.rules) AddRule(suite, rule, objections[rule.rule->id]);
  for (const FeatureVerdict& feature : verdict.features) {
    if (feature.claimed) AddClaim(suite, feature, verdict);
    pugi::xml_node property = properties.append_child("property");
    SetAttribute(property, "name", "feature " + TitleOf(feature, verdict));
    SetAttribute(property, "value", NameOf(feature.status));
  }
  for (std::size_t i = 0; i < verdict.obstacles.size(); ++i)
    AddError(suite, i + 1, verdict.obstacles[i]);

  std::map<std::string_view, std::size_t> counts;
  for (const pugi::xml_node test : suite.children("testcase")) {
    ++counts["testcase"];
    ++counts[test.first_child().name()];
  }
  for (const pugi::xml_node node : {root, suite}) {
    SetAttribute(node, "tests", std::to_string(counts["testcase"]));
    SetAttribute(node, "failures", std::to_string(counts["failure"]));
    SetAttribute(node, "errors", std::to_string(counts["error"]));
    SetAttribute(node, "time", fmt::format("{:.3f}", report.seconds));
  }
  SetAttribute(suite, "skipped", std::to_string(counts["skipped"]));

  std::ostringstream out;
  document.save(out, "  ");
  return out.str();
}

}  // namespace pipecheck::reports
