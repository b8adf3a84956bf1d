#include "recording/profile/recent_events.h"

#include <gtest/gtest.h>

namespace pipecheck::recording {
namespace {

TEST(RecentEvents, FindsAnEventBeforeOrAfterItsLinkUntilItIsForgotten) {
  RecentEvents events;
  const auto time_of = [&](Guid guid, std::uint64_t count_then) {
    const Event* const event = events.Find(guid, count_then);
    return event != nullptr ? event->timestamp : 0;
  };
  for (Guid guid = 1; guid <= 20; ++guid) {
    events.Add({100 * guid, 1, guid}, /*clock=*/guid);
    events.Forget(/*age=*/5, guid);
    if (guid % 7 != 0) continue;
    for (std::uint64_t count_then = 0; count_then <= events.count(); ++count_then) {
      for (Guid asked = 1; asked <= 20; ++asked) {
        const bool known = asked <= guid && asked + 5 > guid;
        EXPECT_EQ(time_of(asked, count_then), known ? 100 * asked : 0) << asked;
      }
    }
  }
}

TEST(RecentEvents, AGuidThatIsUsedAgainMeansTheEventBeforeTheLink) {
  RecentEvents events;
  events.Add({100, 1, 7}, 0);
  events.Add({200, 1, 7}, 0);
  EXPECT_EQ(events.Find(7, 0)->timestamp, 100);
  EXPECT_EQ(events.Find(7, 1)->timestamp, 100);
  EXPECT_EQ(events.Find(7, 2)->timestamp, 200);
}

}  // namespace
}  // namespace pipecheck::recording
