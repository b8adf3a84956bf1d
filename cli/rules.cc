#include <algorithm>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <vector>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/command.h"
#include "conformance/rules/rule.h"
#include "reports/verdict.h"
#include "reports/wording.h"

namespace pipecheck::cli {
namespace {

using conformance::Rule;

std::string CommandsThatJudge(const Rule& rule) {
  const std::string live = rule.side == Side::kTarget ? "pipecheck target" : "pipecheck host";
  if (rule.needs == conformance::Needs::kRecording) return live + ", pipecheck lint";
  return rule.needs == conformance::Needs::kAdapter ? live + " --adapter" : live;
}

int ShowRules(const std::string& glob) {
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
  for (const Rule* rule : rules) {
    const std::string_view level = reports::NameOf(rule->level);
    std::cout << (rules.size() > 1
                      ? fmt::format("{:{}}  {:6}  {}\n", rule->id, width, level, rule->text)
                      : fmt::format("{} ({})\n{}\n\nEvidence:  {}\nJudged by: {}\n", rule->id,
                                    level, rule->text, rule->evidence, CommandsThatJudge(*rule)));
  }
  return 0;
}

}  // namespace

Command AddRules(CLI::App& app) {
  CLI::App* parser = app.add_subcommand("rules", "List the rules, or explain one");
  auto glob = std::make_shared<std::string>("*");
  parser->add_option("ID", *glob, "A rule's id, or a glob such as 'timeline.*'");
  return {parser, [=](const Invocation& /*invocation*/) { return ShowRules(*glob); }};
}

}  // namespace pipecheck::cli
