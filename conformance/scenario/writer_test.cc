#include "conformance/scenario/writer.h"

#include <gmock/gmock.h>

#include "conformance/cases/case.h"
#include "conformance/scenario/scenario.h"
#include "conformance/walk/sample_target.h"
#include "reference/wire/encoder.h"

namespace pipecheck::conformance::scenario {
namespace {

// What the player does with a step, without what only numbers or describes it.
std::vector<std::pair<Action, Wait>> Doings(const Walk& walk) {
  std::vector<std::pair<Action, Wait>> all;
  for (Step step : walk.steps) {
    if (auto* const send = step.As<SendStep>()) {
      send->remark.clear();
      if (send->cuts.empty()) send->pause = {};
    }
    all.emplace_back(step.action, step.wait);
  }
  return all;
}

TEST(Writer, GivesBackTheFirstStepsOfEveryCase) {
  constexpr std::size_t kFirstSteps = 40;
  constexpr std::size_t kMostBytes = 5000;
  TargetFacts facts{kNativeOrder, {kAllPacketTypes.begin(), kAllPacketTypes.end()}, true};
  facts.directory = RichDirectory();
  int compared = 0;
  for (const Side side : {Side::kTarget, Side::kHost}) {
    for (const Case& each : CasesFor(side)) {
      Walk walk = each.script(facts);
      const auto is_large = [](const Step& step) { return step.bytes().size() > kMostBytes; };
      walk.steps.resize(std::min(walk.steps.size(), kFirstSteps));
      walk.steps.erase(std::ranges::find_if(walk.steps, is_large), walk.steps.end());
      if (walk.steps.empty()) continue;
      SCOPED_TRACE(each.id);
      std::string text;
      EXPECT_NO_THROW(text = WriteScenario({walk, "T"}));
      if (text.empty()) continue;
      const auto scenario = ReadScenario("a.yaml", text);
      EXPECT_TRUE(Doings(ScriptOf(*scenario, true)(facts)) == Doings(walk)) << text.substr(0, 2000);
      ++compared;
    }
  }
  EXPECT_GT(compared, 80);
}

Walk Selecting(const std::vector<Uid>& uids, int times = 1) {
  Walk walk{.steps = {{SendStep{Encoder().Encode(Acknowledgement{})}, Wait::kReplies}}};
  walk.steps.insert(walk.steps.end(), times,
                    {SendStep{Encoder().Encode(PeriodicSelection{10ms, uids})}});
  return walk;
}

TEST(Writer, NamesUidsAndFoldsRepeats) {
  EXPECT_EQ(
      WriteScenario({.walk = Selecting({20, 21, 22, 23, 7, 22}, 5),
                     .title = "A: b",
                     .directory = RichDirectory()}),
      "title: \"A: b\"\n"
      "steps:\n"
      "  - acknowledge\n"
      "  - repeat: 5\n"
      "    steps:\n"
      "      - select: {counters: [Core/Cycles, 7, {name: Core/Cycles, core: 2}], period: 10ms}\n");
}

TEST(Writer, KeepsAPeersTextAsText) {
  for (const std::string name :
       {"x]}\n  - run: touch hacked #", "a\"], run: b\\", "\x1b[2J\xff", "*a &b !c"}) {
    const CounterDirectory directory{.categories = {{"C", {{.name = name}}}}};
    const std::string text = WriteScenario({Selecting({0}), name, {name}, {}, false, directory});
    EXPECT_THAT(text, testing::Not(testing::HasSubstr("\x1b")));
    const auto scenario = ReadScenario("a.yaml", text);
    ASSERT_EQ(scenario->entries.size(), 2U) << text;
    const Step& step = scenario->entries.back().step;
    if (const auto* const named = TaskOf<NamedSelection>(step)) {
      EXPECT_EQ(named->counters.at(0).name, "C/" + name);
    } else {
      EXPECT_EQ(step.bytes(), Selecting({0}).steps.back().bytes());
    }
  }
}

}  // namespace
}  // namespace pipecheck::conformance::scenario
