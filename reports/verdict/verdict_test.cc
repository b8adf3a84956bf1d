#include "reports/verdict/verdict.h"

#include <gtest/gtest.h>

#include "reports/verdict/changes.h"
#include "reports/verdict/sample_report.h"

namespace pipecheck::reports {
namespace {

class Verdicts : public testing::Test {
 protected:
  void Break(std::size_t outcome, const std::string& rule) {
    report.outcomes[outcome].findings.push_back(SampleFinding(rule));
  }
  Status StatusOf(std::size_t rule) const { return Judge(report).rules[rule].status; }
  int ExitCode() const { return Judge(report).exit_code(); }

  Report report = SampleReport();
};

TEST_F(Verdicts, ARuleThatNothingExercisedIsSkipped) {
  EXPECT_EQ(StatusOf(0), Status::kPass);
  EXPECT_EQ(StatusOf(2), Status::kSkip);
  EXPECT_EQ(Judge(report).rules[2].skip.cause, Cause::kNoTimeline);
  EXPECT_EQ(ExitCode(), 0);
}

TEST_F(Verdicts, AMustFailsAlone) {
  Break(1, "a.must");
  EXPECT_EQ(StatusOf(0), Status::kFail);
  EXPECT_EQ(StatusOf(1), Status::kPass);
  EXPECT_EQ(ExitCode(), 1);
}

TEST_F(Verdicts, AShouldFailsOnlyWhenStrict) {
  Break(1, "a.should");
  EXPECT_EQ(StatusOf(1), Status::kWarn);
  EXPECT_EQ(ExitCode(), 0);
  report.policy.strict = true;
  EXPECT_EQ(StatusOf(1), Status::kFail);
  EXPECT_EQ(ExitCode(), 1);
}

TEST_F(Verdicts, TheCaseThatIsMeantForARuleExplainsIt) {
  Break(0, "a.should");
  Break(1, "a.should");
  EXPECT_EQ(Judge(report).rules[1].occurrences[0].outcome->case_id, "two");
}

TEST_F(Verdicts, AnErrorOrNothingExercisedIsNoVerdict) {
  Break(0, "a.must");
  report.outcomes[1].error = "It never connected.";
  EXPECT_EQ(ExitCode(), 2);
  report.outcomes = {{.case_id = "one", .exercised = {"out.of-scope"}}};
  EXPECT_EQ(ExitCode(), 2);
}

TEST_F(Verdicts, AKnownFailureCoversOnlyItsCase) {
  report.policy.known_failures = {{"a.must", "one"}};
  Break(0, "a.must");
  EXPECT_EQ(StatusOf(0), Status::kKnown);
  EXPECT_EQ(ExitCode(), 0);
  Break(1, "a.must");
  EXPECT_EQ(StatusOf(0), Status::kFail);
  EXPECT_EQ(Judge(report).rules[0].occurrences[0].outcome->case_id, "two");
  report.policy.known_failures = {{"a.must"}};
  EXPECT_EQ(StatusOf(0), Status::kKnown);
}

TEST_F(Verdicts, AListedRuleThatNowPassesFailsTheRun) {
  report.policy.known_failures = {{"a.must"}};
  EXPECT_EQ(Judge(report).now_passing, report.policy.known_failures);
  EXPECT_EQ(ExitCode(), 1);
  Break(0, "a.must");
  EXPECT_EQ(ExitCode(), 0);
  report.policy.known_failures.push_back({"a.must", "two"});
  EXPECT_EQ(ExitCode(), 1);
}

TEST_F(Verdicts, ASkippedRuleIsNotNowPassing) {
  report.policy.known_failures = {{"b.rare"}, {"a.must"}, {"a.must", "one"}};
  report.outcomes[0] = {.case_id = "one", .skipped = {{"a.must", Cause::kClosedAsItMay}}};
  EXPECT_EQ(ExitCode(), 0);
}

TEST_F(Verdicts, ARuleIsNowPassingOnlyIfAllItsCasesRan) {
  report.filters = {"two"};
  report.outcomes.erase(report.outcomes.begin());
  report.policy.known_failures = {{"a.must"}};
  EXPECT_EQ(ExitCode(), 0);
  report.policy.known_failures = {{"a.should"}};
  EXPECT_EQ(ExitCode(), 1);
  report.general_rules = {"a.should"};
  EXPECT_EQ(ExitCode(), 0);
}

TEST_F(Verdicts, ARequiredRuleMayNotBeSkipped) {
  report.policy.required = {"a.*"};
  EXPECT_EQ(ExitCode(), 0);
  report.policy.required = {"b.*"};
  EXPECT_EQ(StatusOf(2), Status::kFail);
  EXPECT_EQ(ExitCode(), 1);
  report.policy.required = {"c.*"};
  EXPECT_EQ(ExitCode(), 2);
}

TEST_F(Verdicts, AShardLeavesARequiredRuleToTheOthers) {
  report.policy.required = {"a.should"};
  report.filters = {"one"};
  report.outcomes.pop_back();
  EXPECT_EQ(ExitCode(), 1);
  report.shard = Shard{1, 2};
  EXPECT_EQ(ExitCode(), 0);
}

TEST_F(Verdicts, AMissingCaseIsNoVerdictUnlessTheUserAskedForAPart) {
  report.outcomes.pop_back();
  EXPECT_EQ(ExitCode(), 2);
  report.excludes = {"two"};
  EXPECT_EQ(ExitCode(), 0);
}

TEST_F(Verdicts, AnUnfinishedCaseIsNoVerdictUnlessARuleIsBroken) {
  report.outcomes[0].unfinished = Cause::kHarmful;
  EXPECT_EQ(ExitCode(), 0);
  report.outcomes[0].unfinished = Cause::kEndedEarly;
  EXPECT_EQ(ExitCode(), 2);
  report.policy.required = {"b.rare"};
  EXPECT_EQ(ExitCode(), 2);
  Break(1, "a.must");
  EXPECT_EQ(ExitCode(), 1);
  report.policy.known_failures = {{"a.must"}};
  EXPECT_EQ(ExitCode(), 2);
}

TEST_F(Verdicts, ADoubtInOneCaseKeepsTheOthersFromPassingARule) {
  report.outcomes[0] = {.case_id = "one", .skipped = {{"a.must", Cause::kEndUnseen}}};
  EXPECT_EQ(StatusOf(0), Status::kSkip);
  Break(1, "a.must");
  EXPECT_EQ(StatusOf(0), Status::kFail);
}

TEST_F(Verdicts, AKnownFailureCoversOnlyItsSymptoms) {
  report.policy.known_failures = {{.rule = "a.should", .symptoms = {Symptom::kBytes}}};
  Break(1, "a.should");
  EXPECT_EQ(StatusOf(1), Status::kKnown);
  report.outcomes[1].findings[0].symptom = Symptom::kCrash;
  EXPECT_EQ(StatusOf(1), Status::kFail);
  EXPECT_TRUE(Judge(report).rules[1].other_symptom);
  report.policy.known_failures[0].symptoms.clear();
  EXPECT_EQ(StatusOf(1), Status::kKnown);
}

// One case that has tested the key rules of `core` and `jobs`, and a SHOULD rule of each.
Report ReportWithFeatures() {
  Report report{.cases = {{"one"}}, .outcomes = {{.case_id = "one"}}};
  for (const auto& [id, level] : {std::pair("handshake.directory-follows", Level::kMust),
                                  {"session.stays-up", Level::kMust},
                                  {"session.hang-up-survived", Level::kMust},
                                  {"text.padding", Level::kShould},
                                  {"job.selection-echoed", Level::kShould},
                                  {"job.echo-matches", Level::kShould},
                                  {"values.per-job", Level::kShould}}) {
    report.rules.push_back({id, level});
    report.outcomes[0].exercised.insert(id);
  }
  return report;
}

TEST(Standings, AgreeWithTheFeatures) {
  struct Row {
    const char* broken;
    bool known;
    Standing standing;
  };
  for (const Row& row : {Row{nullptr, false, Standing::kConforming},
                         {"text.padding", false, Standing::kConforming},
                         {"text.padding", true, Standing::kConforming},
                         {"job.echo-matches", false, Standing::kFeatureFails},
                         {"job.echo-matches", true, Standing::kOnlyKnownFailures},
                         {"session.stays-up", true, Standing::kOnlyKnownFailures},
                         {"session.stays-up", false, Standing::kNotConforming}}) {
    Report report = ReportWithFeatures();
    if (row.broken != nullptr) report.outcomes[0].findings = {SampleFinding(row.broken)};
    if (row.known) report.policy.known_failures = {{row.broken}};
    const Verdict verdict = Judge(report);
    EXPECT_EQ(verdict.standing, row.standing);
    EXPECT_EQ(verdict.Conforms(), row.standing == Standing::kConforming);
    EXPECT_EQ(verdict.exit_code(), row.standing == Standing::kNotConforming ? 1 : 0);
  }
  Report report = ReportWithFeatures();
  report.outcomes[0].skipped["text.padding"] = Cause::kEndUnseen;
  EXPECT_EQ(Judge(report).standing, Standing::kNoFailureFound);
}

TEST(Changes, AFeatureThatIsNoLongerTestedIsNoVerdictUnlessTheUserAskedForAPart) {
  const Report earlier = ReportWithFeatures();
  Report later = earlier;
  const auto conclusion = [&] {
    return JudgeChanges(earlier, Judge(earlier), later, Judge(later)).conclusion;
  };
  EXPECT_EQ(conclusion(), Conclusion::kPassed);
  later.outcomes[0].exercised.erase("values.per-job");
  EXPECT_EQ(conclusion(), Conclusion::kNoVerdict);
  later.filters = {"one"};
  EXPECT_EQ(conclusion(), Conclusion::kPassed);
  later.outcomes[0].exercised.erase("job.selection-echoed");
  later.outcomes[0].skipped["job.selection-echoed"] = Cause::kNoJobs;
  EXPECT_EQ(conclusion(), Conclusion::kFailed);
}

}  // namespace
}  // namespace pipecheck::reports
