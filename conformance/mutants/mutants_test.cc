// Every rule can fail, for its own defect and no other, and no correct peer is failed.

#include <algorithm>
#include <set>

#include <gmock/gmock.h>

#include "conformance/cases/case.h"
#include "conformance/directory/directory_case.h"
#include "conformance/monitor/judge_trace.h"
#include "conformance/mutants/simulation.h"

namespace pipecheck::conformance::mutants {

void PrintTo(const Specimen& specimen, std::ostream* out) { *out << specimen.name; }

namespace {

using Ids = std::set<std::string>;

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

Examination Examine(const Specimen& specimen) {
  Examination examination;
  if (specimen.breaks == std::vector{&rules::kWholeRecording}) {
    examination.Add(LintARecording(specimen), specimen.breaks);
    return examination;
  }
  std::vector<Case> cases = CasesFor(specimen.side());
  if (specimen.breaks == std::vector{&rules::kDirectoryAsExpected}) {
    cases.push_back(DirectoryCase(ListCounters(TestTarget::UsualDirectory()), nullptr));
  }
  // The generated walks are long. A mutant gets them only until it is caught.
  std::stable_partition(cases.begin(), cases.end(),
                        [](const Case& each) { return !each.generated; });
  for (const Case& each : cases) {
    if (each.generated && !specimen.breaks.empty() &&
        examination.aimed_at.contains(std::string(specimen.breaks.front()->id)))
      break;
    Simulation simulation(specimen, each.needs_adapter);
    examination.Add(RunCase(each, simulation, simulation).outcome, each.rules);
  }
  return examination;
}

class EachSpecimen : public testing::TestWithParam<Specimen> {};

TEST_P(EachSpecimen, BreaksItsRulesAndNoOthers) {
  const Specimen& specimen = GetParam();
  Examination examination = Examine(specimen);

  Ids expected;
  for (const Rule* rule : specimen.breaks) expected.emplace(rule->id);
  ASSERT_EQ(examination.broken, expected) << examination.Log();
  if (specimen.breaks.empty()) return;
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
    EXPECT_EQ(std::ranges::any_of(AllSpecimens(), is_its_mutant), rule->needs != Needs::kDecoder)
        << rule->id;
  }
}

// Otherwise a peer could pass by being skipped.
TEST(Rules, ThePlainPeersExerciseAll) {
  for (const char* name : {"Reconnects", "PlainHost"}) {
    const Specimen& specimen = *std::ranges::find(AllSpecimens(), name, &Specimen::name);
    const Ids exercised = Examine(specimen).exercised;
    for (const Rule* rule : RulesFor(specimen.side())) {
      EXPECT_TRUE(exercised.contains(std::string(rule->id))) << rule->id;
    }
  }
}

}  // namespace
}  // namespace pipecheck::conformance::mutants
