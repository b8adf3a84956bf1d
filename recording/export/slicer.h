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

#include "pipecheck/wire/timeline_schema.h"
#include "recording/export/keyed_map.h"
#include "recording/export/profile.h"

namespace pipecheck::reports {

class Slicer final : public MessageVisitor {
 public:
  static constexpr std::uint64_t kPatience = 50'000;

  explicit Slicer(std::function<void(const Slice&)> sink) : sink_(std::move(sink)) {}

  void OnLabel(const LabelView& label, MessagePlace place) override;
  void OnEventClass(const EventClass& event_class, MessagePlace place) override;
  void OnRelationship(const Relationship& link, MessagePlace place) override;
  void OnEvent(const Event& event, MessagePlace place) override;

  // Hands over the rest. A life that lacks its start or its end becomes a single event.
  void Finish();

  // Links whose event was not declared in time.
  std::uint64_t lost_events() const { return lost_events_; }

 private:
  struct Node {
    const std::string* name = nullptr;
    const std::string* type = nullptr;
    const std::string* backend = nullptr;
    const Node* parent = nullptr;
    const Node* run_of = nullptr;
    bool several_parents = false;
    bool referred_to = false;  // Another node points to it, so it stays.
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

  void Advance(std::uint64_t clock);
  void ApplyProperty(const Relationship& link);
  void ApplyRetention(const Relationship& link);
  void ApplyEvent(const Relationship& link);

  const std::string* Label(Guid guid) const;
  std::optional<Guid> Qualifier(Guid guid) const;
  std::string_view Attribute(const Relationship& link) const;
  std::string_view ClassName(const Relationship& link) const;
  Slice Describe(Guid entity) const;
  void EmitEvent(Guid entity, Moment moment, std::string_view event);

  std::function<void(const Slice&)> sink_;
  std::uint64_t clock_ = 0;  // Counts links.
  std::uint64_t lost_events_ = 0;

  KeyedMap<std::string> labels_;
  KeyedMap<Guid> class_names_;
  KeyedMap<Node> nodes_;
  KeyedMap<Moment> events_;
  KeyedMap<HalfLife> half_lives_;
  // The old form gives a link its attribute, and an event its class, through a further link.
  KeyedMap<Guid> qualifiers_;

  std::deque<Timed<Relationship>> structure_links_;
  std::deque<Timed<Relationship>> event_links_;
  std::deque<Timed<Guid>> fleeting_;  // The keys of events_ and qualifiers_.
  std::deque<Timed<Guid>> ended_;
};

}  // namespace pipecheck::reports
