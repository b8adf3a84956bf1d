// Turns one session's timeline messages into slices, and forgets what it has handed over.
//
// A link may come before the labels that it names. It then waits in a queue until kPatience later
// links have come, and so do those behind it. A link to an event waits until the structure is known
// kPatience links beyond it, and with that the entity's name. Memory grows only with labels and
// with entities that do not end, such as layers and workloads.
//
// An inference is handed over after its executions. If it ended before the first of them began, as
// with Arm NN's asynchronous API, then it lasts until the end of the last.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "pipecheck/wire/timeline_schema.h"
#include "recording/profile/delay_queue.h"
#include "recording/profile/networks.h"
#include "recording/profile/recent_events.h"

namespace pipecheck::recording {

class Slicer final : public MessageVisitor {
 public:
  static constexpr std::uint64_t kPatience = 50'000;

  Slicer(const Session& session, std::function<void(const Slice&)> sink)
      : is_armnn_(session.is_armnn()), sink_(std::move(sink)) {}

  void OnLabel(const LabelView& label, MessagePlace place) override;
  void OnEventClass(const EventClass& event_class, MessagePlace place) override;
  void OnRelationship(const Relationship& link, MessagePlace place) override;
  void OnEvent(const Event& event, MessagePlace place) override;

  // Stops waiting for what the links so far refer to, and hands over the lives that have ended.
  void CatchUp();
  // Hands over the rest. A life that lacks its start or its end becomes a single event.
  void Finish();

  // Links whose event was not declared in time.
  std::uint64_t lost_events() const { return lost_events_; }
  // Those beyond Entities::kMostProperties.
  std::uint64_t lost_properties() const { return lost_properties_; }

 private:
  struct HalfLife {
    Moment moment;
    bool is_start;
  };
  struct EventLink {
    Guid entity;
    Guid event;
    Guid attribute;
    std::uint64_t events_before;
  };

  void AdvanceStructure(std::uint64_t clock);
  void AdvanceEvents(std::uint64_t clock);
  // False if it may wait and lacks a label.
  bool ApplyStructure(const Relationship& link, bool may_wait);
  void ApplyProperty(Guid entity, const LabelText& key, const LabelText* value);
  void ApplyRetention(const Relationship& link, Word attribute);
  void ApplyEvent(const EventLink& link);
  void EndLife(Guid entity, Node* node, Moment start, Moment end);
  void EndChild(Node& child, const Slice& slice);

  const LabelText* Label(Guid guid) const;
  const Guid* AttributeOf(const Relationship& link) const;
  std::pair<Word, std::string_view> ClassOf(const EventLink& link) const;
  std::uint64_t NumberOf(Node& inference);
  Networks::Load& DescribeInference(Node& inference, Slice& slice);
  void DescribeExecution(const Node& node, Slice& slice);
  void Inherit(const Node* node);
  // `node` is null if nothing is known of the entity.
  Slice Describe(Guid entity, Node* node);
  void EmitInference(Node& inference);
  void EmitEvent(Guid entity, Moment moment, std::string_view event);

  bool is_armnn_;
  std::function<void(const Slice&)> sink_;
  std::uint64_t clock_ = 0;        // Counts links.
  std::uint64_t event_clock_ = 0;  // kPatience ahead of the structure that is known.
  std::uint64_t lost_events_ = 0;
  std::uint64_t lost_properties_ = 0;

  std::deque<LabelText> texts_;
  Entities entities_;
  LayerGraph graph_{entities_};
  Networks networks_{entities_, graph_};
  std::vector<Property> properties_;  // Of the slice that is being described.

  GuidMap<const LabelText*> labels_;
  GuidMap<Guid> class_names_;
  RecentEvents events_;
  GuidMap<HalfLife> half_lives_;
  // The old form gives a link its attribute, and an event its class, through a further link.
  GuidMap<Guid> qualifiers_;

  DelayQueue<Relationship> structure_links_{kPatience};
  DelayQueue<EventLink> event_links_{2 * kPatience};
  DelayQueue<Guid> qualified_guids_{3 * kPatience};
  DelayQueue<Guid> held_{kPatience};  // Inferences that wait for their children.
  DelayQueue<Guid> ended_{kPatience};
};

}  // namespace pipecheck::recording
