#include "conformance/cases/case.h"

#include <algorithm>

#include <gtest/gtest.h>

namespace pipecheck::conformance {
namespace {

TEST(Walks, AreTheSameEachTime) {
  TargetFacts facts{kNativeOrder, {kAllPacketTypes.begin(), kAllPacketTypes.end()}, true};
  facts.directory = {.categories = {{"C", {{.first_uid = 2, .last_uid = 9, .name = "N"}}}}};
  for (const Case& each : CasesFor(Side::kTarget))
    EXPECT_TRUE(each.script(facts) == each.script(facts)) << each.id;
}

TEST(Cases, TakeNoLongerThanProgramsAreToldToLive) {
  for (const Side side : {Side::kTarget, Side::kHost})
    EXPECT_EQ(std::ranges::max(CasesFor(side), {}, &Case::usual_length).usual_length,
              LongestCase(side));
}

}  // namespace
}  // namespace pipecheck::conformance
