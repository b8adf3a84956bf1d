#include "recording/profile/delay_queue.h"

#include <gtest/gtest.h>

namespace pipecheck::recording {
namespace {

TEST(DelayQueue, GivesEachItemOnceInOrderAndAtTheFirstStepAfterItsDelay) {
  constexpr std::uint64_t kDelay = 300;
  DelayQueue<std::uint64_t> queue(kDelay);
  std::uint64_t next = 0;
  for (std::uint64_t clock = 0; clock < 2000; ++clock) {
    if (clock < 1000) queue.Add(clock, clock);
    queue.TakeDue(clock, [&](std::span<const std::uint64_t> items) {
      for (const std::uint64_t item : items) {
        EXPECT_EQ(item, next++);
        EXPECT_GE(clock, item + kDelay);
        EXPECT_LT(clock, item + kDelay + kDelayStep);
      }
    });
  }
  EXPECT_EQ(next, 1000);
}

}  // namespace
}  // namespace pipecheck::recording
