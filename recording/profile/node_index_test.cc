#include "recording/profile/node_index.h"

#include <map>

#include <gtest/gtest.h>

#include "reference/dice/dice.h"

namespace pipecheck::recording {
namespace {

struct Named {
  Guid guid;
};

// GUIDs that count up, that share a seat, and that have no pattern, while the seats grow.
TEST(NodeIndex, ForgetsOnlyWhatIsErased) {
  Dice dice(1);
  NodeIndex<Named> index;
  std::map<Guid, Named> nodes;
  for (Guid step = 1; step < 30'000; ++step) {
    const Guid guid = dice.OneOf<Guid>({step / 3, Guid{dice.Below(500)} << 32, dice.Any()});
    const auto [entry, is_new] = nodes.emplace(guid, Named{guid});
    ASSERT_EQ(index.Find(guid), is_new ? nullptr : &entry->second);
    if (is_new) {
      index.Add(entry->second);
    } else {
      index.Erase(entry->second);
      nodes.erase(entry);
    }
  }
  for (const auto& [guid, node] : nodes) ASSERT_EQ(index.Find(guid), &node);
}

}  // namespace
}  // namespace pipecheck::recording
