// Finds a node by its GUID. Most GUIDs count up and are soon forgotten, so each has a seat by its
// last bits, next to its neighbours in the processor's cache. One that loses its seat to a newer
// GUID goes into a hash table.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "reference/timeline/guid_map.h"

namespace pipecheck::recording {

// `Node` has a member `guid`.
template <typename Node>
class NodeIndex {
 public:
  // Null if the GUID is unknown.
  Node* Find(Guid guid) const {
    Node* const seated = seats_[SeatOf(guid)];
    if (seated != nullptr && seated->guid == guid) return seated;
    Node* const* const unseated = unseated_.Find(guid);
    return unseated != nullptr ? *unseated : nullptr;
  }
  // Starts to load the node. GCC drops a call of it as one without effect, so it must be inlined.
  [[gnu::always_inline]] void Prefetch(Guid guid) const {
    __builtin_prefetch(seats_[SeatOf(guid)]);
  }

  // Its GUID is unknown so far.
  void Add(Node& node) {
    if (++added_ > seats_.size() / kSeatsForEach && seats_.size() < kMostSeats) Grow();
    if (Node* const older = std::exchange(seats_[SeatOf(node.guid)], &node))
      unseated_.Add(older->guid, older);
  }
  void Erase(const Node& node) {
    Node*& seated = seats_[SeatOf(node.guid)];
    if (seated != &node) return unseated_.Erase(node.guid);
    seated = nullptr;
  }

 private:
  // Links and events take most of the GUIDs.
  static constexpr std::size_t kSeatsForEach = 16;
  static constexpr std::size_t kMostSeats = std::size_t{1} << 18;
  static constexpr std::size_t kGrowth = 8;

  std::size_t SeatOf(Guid guid) const { return guid & (seats_.size() - 1); }

  // Those that had different seats still have.
  void Grow() {
    for (Node* const node : std::exchange(seats_, std::vector<Node*>(kGrowth * seats_.size()))) {
      if (node != nullptr) seats_[SeatOf(node->guid)] = node;
    }
  }

  std::vector<Node*> seats_ = std::vector<Node*>(64);
  GuidMap<Node*> unseated_;
  std::size_t added_ = 0;
};

}  // namespace pipecheck::recording
