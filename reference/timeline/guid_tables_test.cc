#include <map>

#include <gtest/gtest.h>

#include "reference/dice/dice.h"
#include "reference/timeline/guid_map.h"
#include "reference/timeline/guid_table.h"

namespace pipecheck {
namespace {

// Two runs that count up, with scattered GUIDs and repeats between them.
Guid NextGuid(Dice& dice, Guid step) {
  return dice.OneOf<Guid>({step / 2, ~Guid{0} - 50'000 + step / 3, dice.Any(), dice.Below(5000)});
}

TEST(GuidTable, KeepsTheFirstValueOfEachGuid) {
  Dice dice(1);
  GuidTable table;
  std::map<Guid, std::uint32_t> expected;
  for (std::uint32_t step = 1; step < 30'000; ++step) {
    const Guid guid = NextGuid(dice, step);
    const auto [entry, is_new] = expected.emplace(guid, step);
    ASSERT_EQ(table.Peek(guid), is_new ? 0 : entry->second);
    ASSERT_EQ(table.Add(guid, step), is_new ? 0 : entry->second);
  }
  for (const auto& [guid, value] : expected) {
    ASSERT_EQ(table.Peek(guid), value);
    ASSERT_EQ(table.Find(guid), value);
  }
}

TEST(GuidMap, ForgetsOnlyWhatIsErased) {
  Dice dice(2);
  GuidMap<Guid> map;
  std::map<Guid, Guid> expected;
  for (Guid step = 1; step < 30'000; ++step) {
    const Guid guid = NextGuid(dice, step);
    if (dice.OneIn(3)) {
      map.Erase(guid);
      expected.erase(guid);
    } else {
      ASSERT_EQ(map.Add(guid, step).second, expected.emplace(guid, step).second);
    }
  }
  EXPECT_EQ(map.Entries().size(), expected.size());
  for (const auto& [guid, value] : expected) {
    ASSERT_NE(map.Find(guid), nullptr);
    ASSERT_EQ(*map.Find(guid), value);
  }
}

}  // namespace
}  // namespace pipecheck
