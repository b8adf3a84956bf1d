#include "conformance/runner/plan.h"

#include <stdexcept>
#include <string>
#include <vector>

#include <gmock/gmock.h>

namespace pipecheck::conformance {
namespace {

using namespace std::chrono_literals;
using Words = std::vector<std::string>;

const Rule kEcho{"selection.echo"};
const Rule kStop{"selection.stop"};
const Rule kValue{"capture.value"};
const Rule kUnlisted{"framing.length"};

const std::vector<Case> kCases{
    {.id = "short", .rules = {&kEcho}, .usual_length = 1s},
    {.id = "long", .rules = {&kEcho, &kStop}, .usual_length = 3s},
    {.id = "middle", .rules = {&kStop}, .usual_length = 2s},
    {.id = "values", .rules = {&kEcho, &kValue}, .usual_length = 9s, .needs_adapter = true}};

Plan PlanFor(const Selection& selection) {
  return {{kCases, {&kEcho, &kStop, &kValue, &kUnlisted}}, selection};
}

Words CasesOf(const Selection& selection) {
  Words ids;
  const Plan plan = PlanFor(selection);
  for (const Case* each : plan.cases()) ids.emplace_back(each->id);
  return ids;
}

// Every case that runs breaks the unlisted rule.
reports::Report ReportOf(const Selection& selection) {
  std::vector<reports::Outcome> outcomes;
  for (const std::string& id : CasesOf(selection)) {
    outcomes.push_back({.case_id = id, .findings = {{.rule = "framing.length"}}});
  }
  reports::Report report;
  PlanFor(selection).Fill(outcomes, report);
  return report;
}

Words RulesOf(const Selection& selection) {
  Words ids;
  for (const reports::RuleInfo& rule : ReportOf(selection).rules) ids.push_back(rule.id);
  return ids;
}

TEST(Plan, RunsTheLongestFirstAndReportsInTheSuitesOrder) {
  EXPECT_EQ(CasesOf({.adapter = true}), (Words{"values", "long", "middle", "short"}));
  EXPECT_EQ(ReportOf({}).outcomes.front().case_id, "short");
  EXPECT_EQ(RulesOf({}).size(), 4);
}

TEST(Plan, ACaseFilterReportsEveryRuleThatTheCaseMeets) {
  EXPECT_EQ(CasesOf({{" SHORT "}}), Words{"short"});
  EXPECT_EQ(RulesOf({{"short"}}), (Words{"selection.echo", "framing.length"}));
}

TEST(Plan, ARuleFilterReportsOnlyThoseRules) {
  EXPECT_EQ(CasesOf({{"*.stop"}}), (Words{"long", "middle"}));
  EXPECT_EQ(RulesOf({{"*.stop"}}), Words{"selection.stop"});
  EXPECT_EQ(CasesOf({{"framing.*"}}).size(), 3);
}

TEST(Plan, MixedFiltersEachKeepTheirMeaning) {
  const reports::Report report = ReportOf({{"short", "*.stop"}});
  ASSERT_EQ(report.outcomes.size(), 3);
  EXPECT_EQ(report.outcomes[0].findings.size(), 1);
  // What the other case broke is kept, to be shown.
  EXPECT_EQ(report.outcomes[1].findings.size(), 1);
  EXPECT_THAT(report.outcomes[1].exercised, testing::Each("selection.stop"));
}

TEST(Plan, EveryFilterMustMatch) {
  EXPECT_THAT(
      [] {
        PlanFor({{"short", "shrot"}});
      },
      testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr("shrot")));
}

TEST(Plan, RulesThatOnlyAdapterCasesListAreSkippedWithThatReason) {
  EXPECT_THAT(ReportOf({}).outcomes.back().skipped,
              testing::ElementsAre(
                  testing::Pair("capture.value", reports::Reason(reports::Cause::kNeedsAdapter))));
}

TEST(Plan, ShardsShareOutTheCases) {
  EXPECT_EQ(CasesOf({.shard = ParseShard("1/2")}), (Words{"long", "short"}));
  EXPECT_EQ(CasesOf({.shard = ParseShard(" 2 / 2")}), Words{"middle"});
  for (const char* text : {"", "2", "0/2", "3/2", "1/0", "-1/2", "1/2/3", "a/b"}) {
    EXPECT_THROW(ParseShard(text), std::invalid_argument) << text;
  }
}

}  // namespace
}  // namespace pipecheck::conformance
