// Turns one session's timeline messages into slices, and forgets what it has handed over.
//
// A link may come before what it names, so it waits in a queue until kPatience later links have
// come. Links to events wait twice as long, so that the entity's name is known by then. Memory
// grows only with labels and with entities that do not end, such as layers and workloads.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "pipecheck/wire/timeline_schema.h"
#include "recording/profile/profile.h"
#include "reference/timeline/guid_map.h"
#include "reference/timeline/meaning.h"

namespace pipecheck::recording {

class Slicer final : public MessageVisitor {
 public:
  static constexpr std::uint64_t kPatience = 50'000;

  explicit Slicer(std::function<void(const Slice&)> sink) : sink_(std::move(sink)) {}

  void OnLabel(const LabelView& label, MessagePlace place) override;
  void OnEventClass(const EventClass& event_class, MessagePlace place) override;
  void OnRelationship(const Relationship& link, MessagePlace place) override;
  void OnEvent(const Event& event, MessagePlace place) override;

  // Stops waiting for what the links so far refer to, and hands over the lives that have ended.
  void CatchUp() { Advance(clock_ + 2 * kPatience); }
  // Hands over the rest. A life that lacks its start or its end becomes a single event.
  void Finish();

  // Links whose event was not declared in time.
  std::uint64_t lost_events() const { return lost_events_; }

 private:
  // Its text is compared once, when it is declared.
  struct Text {
    std::string text;
    Word word;
  };
  struct alignas(64) Node {  // One line of the cache.
    Guid guid = 0;
    std::uint64_t order = 0;
    const Text* name = nullptr;
    const Text* type = nullptr;
    const Text* backend = nullptr;
    const Node* run_of = nullptr;
    Guid parent = 0;  // It may have ended, and be forgotten.
    bool has_parent = false;
    bool several_parents = false;
    bool referred_to = false;  // Later slices may need it, so it stays.

    Word kind() const { return type ? type->word : Word::kOther; }
  };
  struct HalfLife {
    Moment moment;
    bool is_start;
  };
  template <typename T>
  struct Timed {
    std::uint64_t clock;
    T item;
  };

  void StoreEvents();
  void Advance(std::uint64_t clock);
  void Forget(std::uint64_t clock);
  void ApplyProperty(const Relationship& link);
  void ApplyRetention(const Relationship& link);
  void ApplyEvent(const Relationship& link);

  const Text* Label(Guid guid) const;
  Word Attribute(const Relationship& link) const;
  std::pair<Word, std::string_view> ClassOf(const Relationship& link) const;
  Node& NodeOf(Guid guid);
  const Node* FindNode(Guid guid) const;
  const Node* ParentOf(const Node* node) const;
  void DescribeExecution(const Node& node, Slice& slice) const;
  Slice Describe(Guid entity) const;
  void EmitEvent(Guid entity, Moment moment, std::string_view event);

  std::function<void(const Slice&)> sink_;
  std::uint64_t clock_ = 0;  // Counts links.
  std::uint64_t nodes_made_ = 0;
  std::uint64_t lost_events_ = 0;

  std::deque<Text> texts_;
  std::deque<Node> node_store_;
  std::vector<Node*> free_nodes_;

  GuidMap<const Text*> labels_;
  GuidMap<Guid> class_names_;
  GuidMap<Node*> nodes_;
  GuidMap<Moment> events_;
  std::vector<Event> new_events_;  // Not yet in events_.
  GuidMap<HalfLife> half_lives_;
  // The old form gives a link its attribute, and an event its class, through a further link.
  GuidMap<Guid> qualifiers_;

  std::deque<Timed<Relationship>> structure_links_;
  std::deque<Timed<Relationship>> event_links_;
  std::deque<Timed<Guid>> event_guids_;
  std::deque<Timed<Guid>> qualified_guids_;
  std::deque<Timed<Guid>> ended_;
};

}  // namespace pipecheck::recording
