#include "conformance/cases/command_generator.h"

#include <array>
#include <set>

#include <gtest/gtest.h>

#include "conformance/cases/case.h"

namespace pipecheck::conformance {
namespace {

TEST(AllTriples, HoldsEachSequenceOfThreeOnce) {
  const std::vector<Command> ring = AllTriples();
  std::set<std::array<Command, 3>> triples;
  for (std::size_t i = 0; i < ring.size(); ++i)
    triples.insert({ring[i], ring[(i + 1) % ring.size()], ring[(i + 2) % ring.size()]});
  EXPECT_EQ(ring.size(), kCommands * kCommands * kCommands);
  EXPECT_EQ(triples.size(), ring.size());
}

TEST(Walks, AreTheSameEachTime) {
  TargetFacts facts{kNativeOrder, {kAllPacketTypes.begin(), kAllPacketTypes.end()}, true};
  facts.directory = {.categories = {{"C", {{.first_uid = 2, .last_uid = 9, .name = "N"}}}}};
  for (const Case& each : CasesFor(Side::kTarget))
    EXPECT_TRUE(each.script(facts) == each.script(facts)) << each.id;
}

}  // namespace
}  // namespace pipecheck::conformance
