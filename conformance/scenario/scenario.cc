#include "conformance/scenario/scenario.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include <fmt/format.h>

#include "conformance/scenario/arguments.h"
#include "conformance/scenario/step_reader.h"
#include "conformance/scenario/suggest.h"
#include "reference/trace/text.h"
#include "reports/verdict/scenarios.h"

namespace pipecheck::conformance::scenario {
namespace {

// Ids are words and hyphens. Bytes outside ASCII stay, so that such names stay apart.
std::string IdOfFile(const std::string& path) {
  std::string id;
  for (const char c : Lowered(std::filesystem::path(path).stem().string())) {
    const auto byte = static_cast<unsigned char>(c);
    id += std::isalnum(byte) != 0 || byte >= 0x80 ? c : '-';
  }
  return id;
}

const Rule* ReadRule(const Node& node, Side side) {
  const Rule* const rule = FindRule(Lowered(ReadText(node)));
  if (rule != nullptr && rule->side == side) return rule;
  std::vector<std::string> ids;
  for (const Rule* each : Catalogue()) {
    if (each->side == side) ids.emplace_back(each->id);
  }
  node.Refuse(fmt::format("There is no rule {} for a {}.{}", Quoted(node.text),
                          side == Side::kTarget ? "target" : "host", Suggest(node.text, ids)));
}

void ReadHeadingAndSteps(const Node& root, const CounterDirectory* counters, Scenario& scenario) {
  if (!root.is_map()) root.RefuseFor("a scenario, which has \"title:\" and \"steps:\"");
  const Arguments heading = Arguments::Of(root, "A scenario", HeadingKeys());
  scenario.title = trace::Trim(heading.Text("title", IdOfFile(scenario.path)));
  scenario.side = heading.Word("side", 0) == 0 ? Side::kTarget : Side::kHost;
  scenario.harmful = heading.Flag("harmful");
  if (heading.Has("rules")) {
    for (const Node* item : ItemsOf(heading.Get("rules")))
      scenario.rules.push_back(ReadRule(*item, scenario.side));
  }
  ReadSteps(heading.Get("steps"), counters, scenario);
  scenario.usual_length = heading.Time("takes", std::max<Duration>(scenario.usual_length, 500ms));
}

}  // namespace

std::shared_ptr<const Scenario> ReadScenario(const std::string& path, std::string_view text,
                                             const CounterDirectory* counters) {
  auto scenario = std::make_shared<Scenario>();
  scenario->path = path;
  scenario->text = text;
  scenario->case_id = std::string(reports::kScenarioCase) + IdOfFile(path);
  scenario->rule_id = reports::RuleOfScenario(scenario->case_id);
  try {
    ReadHeadingAndSteps(*ParseYaml(text), counters, *scenario);
  } catch (const Mistake& mistake) {
    throw std::runtime_error(scenario->Where(mistake.line) + ": " + mistake.what());
  }
  scenario->rule = {.id = scenario->rule_id,
                    .level = reports::Level::kMust,
                    .side = scenario->side,
                    .needs = scenario->adapter_line != 0 ? Needs::kAdapter : Needs::kProgram,
                    .text = scenario->title,
                    .evidence = "A scenario of the user's own. It is no rule of the protocol."};
  return scenario;
}

}  // namespace pipecheck::conformance::scenario
