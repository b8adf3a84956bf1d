// A scenario is refused with its line, or gives a walk. What is written from that walk is a
// scenario again, and runs no command.
#include "conformance/scenario/scenario.h"

#include <algorithm>

#include "conformance/scenario/writer.h"
#include "conformance/walk/sample_target.h"
#include "fuzz/targets/script.h"
#include "fuzz/targets/targets.h"

namespace pipecheck::fuzz {

void FuzzScenario(ByteView input) {
  namespace scenario = conformance::scenario;
  std::shared_ptr<const scenario::Scenario> read;
  try {
    read = scenario::ReadScenario("f.yaml", AsText(input));
  } catch (const std::runtime_error& error) {
    return Require(std::string_view(error.what()).starts_with("f.yaml:"), "a refusal has its line");
  }
  conformance::TargetFacts facts{
      kNativeOrder, {kAllPacketTypes.begin(), kAllPacketTypes.end()}, true};
  facts.directory = conformance::RichDirectory();
  conformance::Walk walk = ScriptOf(*read, /*built_in=*/false)(facts);
  for (const conformance::Step& step : walk.steps) {
    const bool is_inside = !step.Is<conformance::SendStep>() || step.cuts().empty() ||
                           step.cuts().back() < step.bytes().size();
    Require(is_inside, "a cut lies inside its packet");
  }

  constexpr std::size_t kWritten = 50;
  walk.steps.resize(std::min(walk.steps.size(), kWritten));
  std::string text;
  try {
    text = scenario::WriteScenario({walk, read->title, {read->title}, {}, false, facts.directory});
  } catch (const std::runtime_error&) {
    return;  // It has no step that a walk file could hold, or is too large.
  }
  read = scenario::ReadScenario("f.yaml", text);
  for (const scenario::Entry& entry : read->entries) {
    Require(scenario::TaskOf<scenario::CommandTask>(entry.step) == nullptr &&
                scenario::TaskOf<scenario::Expectation>(entry.step) == nullptr,
            "a written scenario runs no command");
  }
}

}  // namespace pipecheck::fuzz
