#include "conformance/decoder/generated_traces.h"

#include <gmock/gmock.h>

#include "conformance/monitor/judge_trace.h"
#include "conformance/rules/rule.h"

namespace pipecheck::conformance {
namespace {

TEST(GeneratedTraces, BreakNoMustRuleThemselves) {
  int judged = 0;
  for (const Golden& golden : GeneratedTraces()) {
    if (golden.kind != Golden::Kind::kGenerated) continue;
    for (Recipe recipe : RecipesOf(golden)) {
      recipe.row.Set("company", 0);          // A connection has one session.
      recipe.row.Set("timeline-header", 0);  // No target may send the other, so it only warns.
      TraceJudge judge(TraceJudge::Order::kInterleaved);
      for (const Bytes& packet : PacketsOf(recipe)) judge.Feed(Side::kTarget, packet);
      for (const reports::Finding& finding : judge.Finish().findings) {
        EXPECT_NE(FindRule(finding.rule)->level, reports::Level::kMust)
            << golden.id << ", seed " << recipe.seed << ": " << finding.rule << ": "
            << finding.actual;
      }
      ++judged;
    }
  }
  EXPECT_GT(judged, 40);
}

}  // namespace
}  // namespace pipecheck::conformance
