#include "recording/profile/entities.h"

#include <algorithm>

namespace pipecheck::recording {

Node& Entities::Of(Guid guid) {
  if (Node* const known = Find(guid)) return *known;
  if (free_.empty()) {
    constexpr std::size_t kBlockSize = 128;
    for (Node& node : store_.emplace_back(kBlockSize)) free_.push_back(&node);
  }
  Node& node = *free_.back() = {.guid = guid};
  nodes_.Add(node);
  free_.pop_back();
  if (!free_.empty()) __builtin_prefetch(free_.back());
  return node;
}

void Entities::Forget(Guid guid) {
  Node* const node = Find(guid);
  if (node == nullptr || node->referred_to) return;
  if (node->progress != 0) free_progress_.push_back(node->progress);
  free_.push_back(node);
  nodes_.Erase(*node);
}

Progress& Entities::ProgressOf(Node& node) {
  if (node.progress != 0) return progress_[node.progress - 1];
  if (free_progress_.empty()) {
    progress_.emplace_back();
    free_progress_.push_back(static_cast<std::uint32_t>(progress_.size()));
  }
  node.progress = free_progress_.back();
  free_progress_.pop_back();
  return progress_[node.progress - 1] = {};
}

bool SetProperty(std::vector<Property>& properties, Property property) {
  const auto same = std::ranges::find(properties, property.key, &Property::key);
  if (same != properties.end()) {
    *same = property;
    return true;
  }
  if (properties.size() == Entities::kMostProperties) return false;
  properties.push_back(property);
  return true;
}

}  // namespace pipecheck::recording
