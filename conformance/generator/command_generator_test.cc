#include "conformance/generator/command_generator.h"

#include <array>
#include <set>

#include <gtest/gtest.h>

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

}  // namespace
}  // namespace pipecheck::conformance
