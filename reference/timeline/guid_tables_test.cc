#include <algorithm>
#include <map>
#include <vector>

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

// A value moves when the hash table grows, and when its neighbours get a page.
TEST(GuidTable, AValueThatIsChangedInPlaceStaysChanged) {
  Dice dice(3);
  GuidTable table;
  std::map<Guid, std::uint32_t> expected;
  std::vector<Guid> known;
  for (std::uint32_t step = 1; step < 30'000; ++step) {
    const Guid added = NextGuid(dice, step);
    EXPECT_EQ(table.Find(added) != 0, expected.contains(added));
    table.Add(added, step);
    expected.emplace(added, step);
    known.push_back(added);
    const Guid guid = known[known.size() - 1 - dice.Below(std::min<std::size_t>(known.size(), 50))];
    ASSERT_EQ((*table.Slot(guid))++, expected[guid]++);
    ASSERT_EQ(table.Peek(guid), expected[guid]);
  }
}

TEST(GuidTable, HoldsMorePagesThanOneBlockDoes) {
  constexpr std::uint32_t kCount = 1'300'000;
  GuidTable table;
  for (std::uint32_t guid = 1; guid < kCount; guid += 2) ASSERT_EQ(table.Add(guid, guid), 0);
  for (std::uint32_t guid = 1; guid < kCount; ++guid)
    ASSERT_EQ(table.Find(guid), guid % 2 == 1 ? guid : 0);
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
