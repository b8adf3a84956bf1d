// Every rule can fail, for its own defect and no other, and no correct peer is failed.

#include <algorithm>
#include <cstdlib>
#include <set>

#include <gmock/gmock.h>

#include "conformance/cases/case.h"
#include "conformance/cases/inquiry.h"
#include "conformance/cases/session_generator.h"
#include "conformance/directory/directory_case.h"
#include "conformance/monitor/judge_trace.h"
#include "conformance/mutants/simulation.h"

namespace pipecheck::conformance::mutants {

void PrintTo(const Specimen& specimen, std::ostream* out) { *out << specimen.name; }

namespace {

using Ids = std::set<std::string>;

bool IsMust(const Rule* rule) { return rule->level == reports::Level::kMust; }

// ci/mutants sets this. Without it, each peer meets a part of the cases that are not meant for it.
bool Thorough() { return std::getenv("PIPECHECK_EVERY_CASE") != nullptr; }

struct Examination {
  void Add(const reports::Outcome& outcome, const std::vector<const Rule*>& meant_for) {
    EXPECT_EQ(outcome.error, "") << outcome.case_id;
    exercised.insert(outcome.exercised.begin(), outcome.exercised.end());
    for (const reports::Finding& finding : outcome.findings) {
      broken.insert(finding.rule);
      if (std::ranges::count(meant_for, finding.rule, &Rule::id) != 0)
        aimed_at.insert(finding.rule);
      const std::string text = finding.expected + ". " + finding.actual + " " + finding.hint + "\n";
      std::string& log = said[finding.rule];
      if (log.find(text) != std::string::npos) continue;
      log += outcome.case_id + ": " + finding.context + " Expected " + text;
    }
  }

  std::string Log() const {
    std::string log;
    for (const auto& [rule, text] : said) log += rule + "\n" + text;
    return log;
  }

  bool Fails() const {
    return std::ranges::any_of(broken,
                               [](const std::string& rule) { return IsMust(FindRule(rule)); });
  }

  const Case* deadly = nullptr;  // The first that it failed.
  Duration longest{};            // Of a case.
  Ids exercised;
  Ids broken;
  Ids aimed_at;  // Broken in a case that lists the rule, so that --filter RULE repeats it.
  std::map<std::string, std::string> said;
};

// Lints what a target sends in its first second.
reports::Outcome LintARecording(const Specimen& specimen) {
  Simulation simulation(specimen, false);
  const std::unique_ptr<Connection> connection = simulation.Start();
  WriteAll(*connection, Encoder(ByteOrder::kLittle).Encode(Acknowledgement{}), {});
  simulation.SleepFor(1s);
  Bytes bytes(std::size_t{1} << 20);
  bytes.resize(connection->Read(bytes, {}).size);
  TraceJudge judge(TraceJudge::Order::kInterleaved);
  judge.Feed(Side::kTarget, bytes);
  return judge.Finish();
}

void Run(const Specimen& specimen, const Case& each, Examination& examination,
         const std::string& steps = "") {
  // Every case of a host uses its adapter, so half of them get one.
  const bool adapter =
      each.needs_adapter || (each.side == Side::kHost && each.generated && each.id.size() % 2 == 0);
  Simulation simulation(specimen, adapter);
  const TimePoint began = simulation.Now();
  examination.Add(
      RunCase(each, simulation, simulation, {.steps = steps, .shrinks = Thorough()}).outcome,
      each.rules);
  examination.longest = std::max(examination.longest, simulation.Now() - began);
  if (examination.deadly == nullptr && examination.Fails()) examination.deadly = &each;
}

std::vector<const Case*> CasesOf(const Specimen& specimen) {
  static const Case kDirectory = DirectoryCase(ListCounters(TestTarget::UsualDirectory()), nullptr);
  std::vector<const Case*> cases;
  for (const Case& each : CasesFor(specimen.side())) cases.push_back(&each);
  if (specimen.breaks == std::vector{&rules::kDirectoryAsExpected}) cases.push_back(&kDirectory);
  std::stable_partition(cases.begin(), cases.end(),
                        [](const Case* each) { return !each->generated; });
  return cases;
}

Examination Examine(const Specimen& specimen, bool whole = Thorough()) {
  Examination examination;
  if (specimen.breaks == std::vector{&rules::kWholeRecording}) {
    examination.Add(LintARecording(specimen), specimen.breaks);
    return examination;
  }
  const auto caught = [&] {
    return examination.aimed_at.contains(std::string(specimen.breaks.front()->id)) &&
           examination.broken.size() >= specimen.breaks.size();
  };
  std::vector<const Case*> left;
  for (std::size_t turn = specimen.name.size(); const Case* each : CasesOf(specimen)) {
    const bool its_turn = ++turn % 4 == 0;
    const bool heavy = each->side == Side::kHost && each->usual_length >= 3s;
    if (specimen.breaks.empty()) {
      if (whole || !heavy || its_turn)
        Run(specimen, *each, examination, whole || !heavy ? "" : "0-600");
      continue;
    }
    const bool meant = std::ranges::count(each->rules, specimen.breaks.front()) != 0;
    // The generated walks are long. A mutant gets them only until it is caught.
    if (each->generated ? meant && !caught() : meant || whole || (its_turn && !heavy)) {
      Run(specimen, *each, examination);
    } else {
      left.push_back(each);
    }
  }
  for (const Case* each : left) {
    if (!caught()) Run(specimen, *each, examination);
  }
  return examination;
}

// Breaking one more rule never improves a verdict.
void ExpectToFailWithOtherFaults(const Specimen& specimen, const Case& deadly) {
  // Here the second fault keeps the first from ever showing.
  static const std::set<std::pair<std::string_view, std::string_view>> kHidden{
      {"BlocksInAWrite", "SelectsOnlyOnce"},
      {"KeepsOneSelectionForBothKinds", "ListsJobsAndIgnoresThem"}};
  const bool host = specimen.side() == Side::kHost;
  for (std::size_t turn = specimen.name.size(); const Specimen& other : AllSpecimens()) {
    if (other.side() != specimen.side() || other.breaks.empty() || &other == &specimen) continue;
    const bool warns = std::ranges::none_of(other.breaks, IsMust);
    const bool every = warns && (Thorough() || (host && deadly.usual_length < 3s));
    if ((++turn % 37 != 0 && !every) || kHidden.contains({specimen.name, other.name})) continue;
    Specimen pair = specimen;
    pair.also = &other;
    Examination examination;
    Run(pair, deadly, examination);
    for (const Case* each : CasesOf(pair)) {
      if (!examination.Fails()) Run(pair, *each, examination);
    }
    EXPECT_TRUE(examination.Fails()) << specimen.name << " passes if it also " << other.name;
  }
}

class EachSpecimen : public testing::TestWithParam<Specimen> {};

TEST_P(EachSpecimen, BreaksItsRulesAndNoOthers) {
  const Specimen& specimen = GetParam();
  Examination examination = Examine(specimen);

  Ids expected;
  for (const Rule* rule : specimen.breaks) expected.emplace(rule->id);
  ASSERT_EQ(examination.broken, expected) << examination.Log();
  if (specimen.breaks.empty()) {
    // However lazy the host is. The long cases run side by side.
    if (specimen.side() == Side::kHost) {
      EXPECT_LT(examination.longest, 55s);
    }
    return;
  }
  if (examination.deadly != nullptr) ExpectToFailWithOtherFaults(specimen, *examination.deadly);
  const std::string own(specimen.breaks.front()->id);
  EXPECT_THAT(examination.aimed_at, testing::Contains(own)) << examination.Log();
  EXPECT_THAT(examination.said[own], testing::HasSubstr(specimen.advice));
}

INSTANTIATE_TEST_SUITE_P(All, EachSpecimen, testing::ValuesIn(AllSpecimens()),
                         testing::PrintToStringParamName());

TEST(Rules, EachHasAMutant) {
  for (const Rule* rule : Catalogue()) {
    const auto is_its_mutant = [&](const Specimen& specimen) {
      return !specimen.breaks.empty() && specimen.breaks.front() == rule;
    };
    // decoders/ has the mutants of the decoder rules.
    // cli/tests/hidden_failure_test.py has the programs that break the sanitizers' rules.
    EXPECT_EQ(std::ranges::any_of(AllSpecimens(), is_its_mutant),
              rule->needs != Needs::kDecoder && rule->needs != Needs::kSanitizer)
        << rule->id;
  }
}

// Otherwise a peer could pass by being skipped.
TEST(Rules, ThePlainPeersExerciseAll) {
  for (const char* name : {"Reconnects", "PlainHost"}) {
    const Specimen& specimen = *std::ranges::find(AllSpecimens(), name, &Specimen::name);
    const Ids exercised = Examine(specimen, /*whole=*/true).exercised;
    for (const Rule* rule : RulesFor(specimen.side())) {
      EXPECT_TRUE(exercised.contains(std::string(rule->id))) << rule->id;
    }
  }
}

// What pipecheck sends as valid keeps every rule for targets, whatever the host asks.
TEST(GeneratedTargets, PassTheMonitor) {
  const std::array hosts{"PlainHost", "IdlesLikeGator", "AsksForTheDirectory", "SelectsForAJob"};
  for (std::uint64_t seed = 0; seed < (Thorough() ? 4000 : 160); ++seed) {
    Simulation simulation(
        *std::ranges::find(AllSpecimens(), hosts[seed % hosts.size()], &Specimen::name), false);
    Dice dice(seed, 1);
    const Script script = HostWalkBuilder::ScriptOf([&](HostWalkBuilder& walk) {
      AddSession(walk, dice, seed % 5 == 0 ? SessionSize::kBrief : SessionSize::kUsual);
    });
    const reports::Outcome played =
        Inquiry(Side::kHost, simulation, simulation, {}, {.keeps_conversation = true})
            .RunOnce(script)
            .outcome;
    TraceJudge judge(TraceJudge::Order::kInterleaved);
    for (const trace::Chunk& chunk : played.conversation) {
      if (chunk.connection == 0) judge.Feed(chunk.sender, chunk.bytes);
    }
    Examination examination;
    examination.Add(played, {});
    if (!played.conversation_cut) examination.Add(judge.Finish(), {});
    examination.broken.erase("timeline.directory-whole");  // Hosts must take Arm NN's.
    ASSERT_THAT(examination.broken, testing::IsEmpty()) << "seed " << seed << "\n"
                                                        << examination.Log();
  }
}

}  // namespace
}  // namespace pipecheck::conformance::mutants
