#include "reports/coverage.h"

#include <gtest/gtest.h>

namespace pipecheck::reports {

namespace {

TEST(Coverage, NamesWhatWasNotPlayed) {
  const Outcome first{.episodes = {{{"a=1", "b=1"}, {"a=1", "b=1"}}, {{"a=1", "b=2"}, {}}}};
  const Outcome second{.episodes = {{{"a=2", "b=2"}, {"a=2", "b=2"}}, {{"a=3", "b=2"}, {"b=2"}}}};
  EXPECT_EQ(
      CoverageOf({first, second}),
      "Combinations: 2 of 4 pairs of values were played. None with a=3. Not played: a=1 with b=2.");
  EXPECT_EQ(CoverageOf({Outcome{}}), "");
}

}  // namespace

}  // namespace pipecheck::reports
