#include "reports/verdict.h"

#include <gtest/gtest.h>

#include "reports/sample_report.h"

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
  EXPECT_EQ(Judge(report).rules[2].skip_reason, "it has no timeline");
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
  report.outcomes[0] = {.case_id = "one", .skipped = {{"a.must", "it ended"}}};
  EXPECT_EQ(ExitCode(), 0);
}

TEST_F(Verdicts, ARuleIsNowPassingOnlyIfAllItsCasesRan) {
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
  report.outcomes.pop_back();
  EXPECT_EQ(ExitCode(), 1);
  report.shard = Shard{1, 2};
  EXPECT_EQ(ExitCode(), 0);
}

}  // namespace
}  // namespace pipecheck::reports
