#include "reports/junit.h"

#include <map>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <pugixml.hpp>

#include "reference/trace/text.h"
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

// `mended` explains that the rule is wrongly listed as a known failure, or is empty.
void AddRule(pugi::xml_node suite, const RuleVerdict& rule, const std::string& mended) {
  const RuleInfo& info = *rule.rule;
  pugi::xml_node test = AddTestCase(suite, info.id.substr(0, info.id.find('.')), info.id);
  const bool explained = rule.status != Status::kPass && rule.status != Status::kSkip;
  const std::string details =
      !explained ? ""
                 : fmt::format("{}: {}\n{}\n", NameOf(info.level), trace::Printable(info.text),
                               fmt::join(Explain(rule), "\n"));
  if (rule.status == Status::kFail || !mended.empty()) {
    pugi::xml_node failure = test.append_child("failure");
    SetAttribute(failure, "message",
                 rule.status != Status::kFail ? mended
                 : rule.sightings.empty()     ? Explain(rule).front()
                                              : Sentence(*rule.sightings.front().finding));
    SetAttribute(failure, "type", NameOf(info.level));
    failure.text() = (details + mended).c_str();
    return;
  }
  if (rule.status == Status::kSkip || rule.status == Status::kKnown) {
    SetAttribute(test.append_child("skipped"), "message",
                 explained ? "known failure" : rule.skip_reason);
  }
  if (explained) test.append_child("system-out").text() = details.c_str();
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

  std::map<std::string, std::string> mended;
  for (const KnownFailure& known : verdict.now_passing)
    mended[known.rule] = ExplainNowPassing(known);
  for (const RuleVerdict& rule : verdict.rules) AddRule(suite, rule, mended[rule.rule->id]);
  for (const std::string& error : verdict.errors) {
    SetAttribute(AddTestCase(suite, "pipecheck", "verdict").append_child("error"), "message",
                 error);
  }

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
