#include <set>

#include <gtest/gtest.h>

#include "conformance/generator/dimensions.h"

namespace pipecheck::conformance {

namespace {

TEST(Cover, MeetsEveryPairAndEveryTriple) {
  for (const Table* table : {&EpisodeTable(), &SessionTable()}) {
    std::size_t pairs = 0;
    std::size_t triples = 0;
    for (std::size_t values = 0; const Dimension& dimension : *table) {
      triples += pairs * dimension.values.size();
      pairs += values * dimension.values.size();
      values += dimension.values.size();
    }
    const auto count = [&](std::size_t strength) {
      std::set<std::set<std::string>> met;
      for (const Row& row : Cover(*table, strength, 1)) {
        const std::vector<std::string> words = row.Words();
        for (const std::string& a : words) {
          for (const std::string& b : words) {
            for (const std::string& c : words) met.insert({a, b, c});
          }
        }
      }
      return std::ranges::count(met, strength, [](const auto& tuple) { return tuple.size(); });
    };
    EXPECT_EQ(count(2), pairs);
    EXPECT_EQ(count(3), triples);
    EXPECT_LT(Cover(*table, 2, 1).size(), 70);
  }
}

}  // namespace

}  // namespace pipecheck::conformance
