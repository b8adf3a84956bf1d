// What a session's timeline has said about each entity that is still remembered.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "recording/profile/node_index.h"
#include "recording/profile/profile.h"
#include "reference/timeline/meaning.h"

namespace pipecheck::recording {

// Its text is compared once, when it is declared.
struct LabelText {
  std::string text;
  Word word;
};

inline std::string_view ViewOf(const LabelText* label) {
  return label ? label->text : std::string_view();
}

struct alignas(64) Node {  // One line of the cache.
  Guid guid = 0;
  const LabelText* name = nullptr;
  const LabelText* type = nullptr;
  const LabelText* backend = nullptr;
  const Node* run_of = nullptr;
  Guid parent = 0;                                      // It may have ended, and be forgotten.
  std::unique_ptr<std::vector<Property>> properties{};  // All the others.
  std::uint32_t progress = 0;                           // See Entities::ProgressOf.
  bool has_parent = false;
  bool several_parents = false;
  bool referred_to = false;  // Later slices may need it, so it stays.
  bool awaited = false;      // Its parent counts it as open.

  Word kind() const { return type ? type->word : Word::kOther; }
};

// How far an inference has come.
struct Progress {
  std::uint64_t number = 0;
  Moment start{};
  Moment end{};
  // Of the executions that have ended.
  std::uint64_t first_start = ~std::uint64_t{0};
  std::uint64_t last_end = 0;
  std::uint32_t open = 0;  // Children that have not.
  bool ran_last_workload = false;
  bool held = false;  // Its own start and end have come.
};

class Entities {
 public:
  static constexpr std::size_t kMostProperties = 256;

  // Makes it if need be.
  Node& Of(Guid guid);
  Node* Find(Guid guid) const { return nodes_.Find(guid); }
  Node* ParentOf(const Node* node) const {
    return node && node->has_parent ? Find(node->parent) : nullptr;
  }
  [[gnu::always_inline]] void Prefetch(Guid guid) const { nodes_.Prefetch(guid); }
  // Unless something refers to it.
  void Forget(Guid guid);

  // Makes it if need be. It is forgotten with the node.
  Progress& ProgressOf(Node& node);

 private:
  NodeIndex<Node> nodes_;
  std::vector<std::vector<Node>> store_;  // In blocks that never move.
  std::vector<Node*> free_;
  std::deque<Progress> progress_;
  std::vector<std::uint32_t> free_progress_;
};

// Replaces the value of a key that is there. False if there is no room for a new one.
bool SetProperty(std::vector<Property>& properties, Property property);

}  // namespace pipecheck::recording
