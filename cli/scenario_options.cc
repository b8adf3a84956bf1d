#include "cli/scenario_options.h"

#include <algorithm>
#include <stdexcept>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "process/program_files.h"

namespace pipecheck::cli {
namespace {

// Its uids mean nothing.
CounterDirectory DirectoryOfList(const conformance::CounterList& counters) {
  CounterDirectory directory;
  const auto owner = [](auto& records, const std::string& name) -> Uid {
    if (name.empty()) return 0;
    const auto found = std::find_if(records.begin(), records.end(),
                                    [&](const auto& each) { return each.name == name; });
    if (found != records.end()) return found->uid;
    records.push_back({static_cast<Uid>(records.size() + 1), 1, name});
    return records.back().uid;
  };
  for (const conformance::ListedCounter& counter : counters) {
    directory.categories.push_back({counter.category,
                                    {{.device = owner(directory.devices, counter.device),
                                      .set = owner(directory.sets, counter.set),
                                      .name = counter.name}}});
  }
  return directory;
}

}  // namespace

void ScenarioOptions::AddTo(CLI::App& parser) {
  parser.add_option("--scenario", paths_, "Add the scenario in this file, or those in this folder")
      ->type_name("PATH")
      ->allow_extra_args(false);
}

void ScenarioOptions::Load(Side side, const DirectoryOptions& directory, Outputs& outputs) {
  if (paths_.empty()) return;
  const std::optional<conformance::CounterList> expected = directory.Expected();
  const CounterDirectory listed = DirectoryOfList(expected.value_or(conformance::CounterList{}));
  scenarios_ = conformance::scenario::LoadScenarios(paths_, side, expected ? &listed : nullptr);
  for (const auto& scenario : scenarios_) outputs.AddInput(scenario->path);
}

void ScenarioOptions::Extend(std::vector<conformance::Case>& cases,
                             std::vector<const conformance::Rule*>& rules) const {
  for (const auto& scenario : scenarios_) {
    cases.push_back(conformance::CaseOf(scenario));
    rules.push_back(&scenario->rule);
  }
}

void ScenarioOptions::RefuseUnavailable(const conformance::Plan& plan) {
  for (const conformance::Case* each : plan.unavailable()) {
    if (!each->scenario) continue;
    throw std::runtime_error(
        fmt::format("{}: This step needs an adapter. Give --adapter, or --exclude {}.",
                    each->scenario->Where(each->scenario->adapter_line), each->id));
  }
}

void ScenarioOptions::AddHashes(reports::Report& report) const {
  for (const auto& scenario : scenarios_) {
    std::ranges::find(report.cases, scenario->case_id, &reports::CaseInfo::id)->sha256 =
        process::Sha256OfText(scenario->text);
  }
}

}  // namespace pipecheck::cli
