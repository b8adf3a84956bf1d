#include <algorithm>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/command.h"
#include "conformance/rules/rule.h"
#include "conformance/rules/tolerances.h"
#include "reports/markdown.h"
#include "reports/verdict/verdict.h"
#include "reports/wording.h"

namespace pipecheck::cli {
namespace {

using conformance::Rule;
using reports::MarkdownText;

std::string CommandsThatJudge(const Rule& rule) {
  if (rule.needs == conformance::Needs::kDecoder) return "pipecheck decoder";
  if (rule.needs == conformance::Needs::kCounterList) return "pipecheck target --expect-directory";
  if (rule.needs == conformance::Needs::kSanitizer) return "every command that starts the program";
  const std::string live = rule.side == Side::kTarget ? "pipecheck target" : "pipecheck host";
  if (rule.needs == conformance::Needs::kRecording) return live + ", pipecheck lint";
  return rule.needs == conformance::Needs::kAdapter ? live + " --adapter" : live;
}

std::string_view FeatureName(const Rule& rule) {
  const reports::Feature* const feature = reports::FeatureOf(std::string(rule.id));
  return feature != nullptr ? feature->name : "none";
}

void ExplainRule(const Rule& rule) {
  std::cout << fmt::format("{} ({})\n{}\n\nEvidence:  {}\nJudged by: {}\nFeature:   {}\n", rule.id,
                           reports::NameOf(rule.level), rule.text, rule.evidence,
                           CommandsThatJudge(rule), FeatureName(rule));
  if (!UsualCause(rule).empty()) std::cout << "Usual cause: " << UsualCause(rule) << "\n";
  std::cout << "Specification: " << reports::SpecificationLink(std::string(rule.id)) << "\n";
}

std::string_view SectionOf(const Rule* rule) { return rule->id.substr(0, rule->id.find('.')); }

// One table for each run of rules whose ids start alike.
void ShowTables(const std::vector<const Rule*>& rules) {
  for (std::string_view section; const Rule* rule : rules) {
    if (std::exchange(section, SectionOf(rule)) != SectionOf(rule)) {
      std::cout
          << fmt::format("\n### `{}.*`\n\n", section)
          << "| Id | Level | Rule | Evidence | Judged by | Feature |\n|---|---|---|---|---|---|\n";
    }
    std::cout << fmt::format("| `{}` | {} | {} | {} | {} | {} |\n", rule->id,
                             reports::NameOf(rule->level), MarkdownText(rule->text),
                             MarkdownText(rule->evidence), CommandsThatJudge(*rule),
                             FeatureName(*rule));
  }
  std::cout << '\n';
}

void ShowTolerances() {
  std::cout << "## Tolerances\n\n"
               "How pipecheck decides that something is late, slow or missing. \"Scaled\" says "
               "whether `--timeout-scale`\nmultiplies a time: always, only if it is over 1, or "
               "never.\n"
            << conformance::TolerancesAsMarkdown() << '\n';
}

int ShowRules(const std::string& glob, bool markdown) {
  std::vector<const Rule*> rules;
  std::size_t width = 0;
  for (const Rule* rule : conformance::Catalogue()) {
    if (!reports::MatchesGlob(glob, std::string(rule->id))) continue;
    rules.push_back(rule);
    width = std::max(width, rule->id.size());
  }
  if (rules.empty()) {
    throw std::runtime_error("there is no rule \"" + glob + "\". `pipecheck rules` lists them.");
  }
  if (markdown) {
    ShowTables(rules);
    if (rules.size() == conformance::Catalogue().size()) ShowTolerances();
    return 0;
  }
  if (rules.size() == 1) {
    ExplainRule(*rules.front());
    return 0;
  }
  for (const Rule* rule : rules)
    std::cout << fmt::format("{:{}}  {:6}  {}\n", rule->id, width, reports::NameOf(rule->level),
                             rule->text);
  return 0;
}

}  // namespace

Command AddRules(CLI::App& app) {
  CLI::App* parser = app.add_subcommand("rules", "List the rules, or explain one");
  auto glob = std::make_shared<std::string>("*");
  parser->add_option("ID", *glob, "A rule's id, or a glob such as 'timeline.*'");
  auto markdown = std::make_shared<bool>();
  parser->add_flag("--markdown", *markdown,
                   "Print Markdown tables, with the evidence and tolerances");
  return {parser, [=](const Invocation& /*invocation*/) { return ShowRules(*glob, *markdown); }};
}

}  // namespace pipecheck::cli
