#include "recording/compare/median_range.h"

#include <random>

#include <gmock/gmock.h>

namespace pipecheck::recording {
namespace {

TEST(MedianRange, TheFewestPairsGiveTheirWholeSpread) {
  EXPECT_EQ(FewestPairs(1), 7);
  EXPECT_EQ(FewestPairs(2), 8);
  EXPECT_EQ(FewestPairs(500), 17);
  EXPECT_FALSE(RangeOfMedian({1, 2, 3, 4, 5, 6}, 1));
  const Range range = RangeOfMedian({4, 1, 2, 7, 3, 5, 6}, 1).value();
  EXPECT_EQ(std::pair(range.low, range.high), std::pair(1.0, 7.0));
}

TEST(MedianRange, ManyPairsNarrowTheRangeWhateverTheOutliers) {
  std::vector<double> changes(5000);
  for (std::size_t i = 0; i < changes.size(); ++i)
    changes[i] = i < 4000 ? static_cast<double>(i) : 1e300;
  const Range range = RangeOfMedian(changes, 1).value();
  EXPECT_THAT(range.low, testing::AllOf(testing::Gt(2200), testing::Lt(2450)));
  EXPECT_EQ(range.low + range.high, 4999);
}

TEST(MedianRange, TheRangesOfSeveralThingsHoldThoughTheyAreLookedAtAfterEveryPair) {
  constexpr int kTrials = 400;
  constexpr std::size_t kThings = 3;
  std::mt19937 chance(1);
  int misled = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    bool wrong = false;
    for (std::size_t thing = 0; thing < kThings; ++thing) {
      std::vector<double> changes;
      while (changes.size() < 60) {
        changes.push_back(chance() % 2 == 0 ? -1 : 100);
        const std::optional<Range> range = RangeOfMedian(changes, kThings);
        wrong = wrong || (range && (range->low > 0 || range->high < 0));
      }
    }
    misled += wrong ? 1 : 0;
  }
  EXPECT_LE(misled, kTrials / 20);
  EXPECT_GT(misled, 0) << "or the test would be of no use";
}

}  // namespace
}  // namespace pipecheck::recording
