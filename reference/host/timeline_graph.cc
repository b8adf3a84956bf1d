#include "reference/host/timeline_graph.h"

#include <utility>

namespace pipecheck::hosting {
namespace {

constexpr std::size_t kTextPerMessage = 64;

}  // namespace

TimelineGraph::TimelineGraph(std::size_t max_messages) : room_(max_messages) {}

bool TimelineGraph::Admit(std::size_t cost) {
  if (cost > room_) {
    room_ = 0;
    ++ignored_;
    return false;
  }
  room_ -= cost;
  return true;
}

Index TimelineGraph::Intern(Guid guid) {
  if (!numbers_) numbers_ = std::make_unique<GuidTable>();
  const auto index = static_cast<Index>(nodes_.size());
  if (const Index known = numbers_->Add(guid, index + 1); known != 0) return known - 1;
  nodes_.push_back({static_cast<std::uint32_t>(guid), static_cast<std::uint32_t>(guid >> 32)});
  return index;
}

bool TimelineGraph::Declare(Index node, Kind kind) {
  Node& declared = nodes_[node];
  if (declared.kind != Kind::kUndeclared) {
    if (declared.kind != kind) declared.conflict = true;
    return false;
  }
  declared.kind = kind;
  return true;
}

void TimelineGraph::Add(const LabelView& label) {
  if (!Admit(1 + label.text.size() / kTextPerMessage)) return;
  const Index node = Intern(label.guid);
  if (Declare(node, Kind::kLabel)) {
    nodes_[node].detail = static_cast<Index>(texts_.size());
    texts_.emplace_back(label.text);
    Wake(node);
  } else if (LabelText(node).value != label.text) {
    nodes_[node].conflict = true;
  }
}

void TimelineGraph::Add(const Entity& entity) {
  if (Admit()) Declare(Intern(entity.guid), Kind::kEntity);
}

void TimelineGraph::Add(const EventClass& event_class) {
  if (!Admit()) return;
  const Index node = Intern(event_class.guid);
  const Index name = event_class.name ? Intern(*event_class.name) : kNoIndex;
  if (Declare(node, Kind::kClass)) {
    nodes_[node].detail = name;
    Wake(node);
  } else if (nodes_[node].detail != name) {
    nodes_[node].conflict = true;
  }
}

void TimelineGraph::Add(const Event& event) {
  if (!Admit()) return;
  const Index node = Intern(event.guid);
  const Occurrence when{event.timestamp, event.thread};
  if (Declare(node, Kind::kEvent)) {
    nodes_[node].detail = static_cast<Index>(occurrences_.size());
    occurrences_.push_back(when);
    Wake(node);
  } else if (nodes_[node].kind == Kind::kEvent && occurrence(nodes_[node]) != when) {
    nodes_[node].conflict = true;
  }
}

void TimelineGraph::Add(const Relationship& link) {
  if (link.type > RelationshipType::kLabel || !Admit()) return;
  const auto index = static_cast<Index>(edges_.size());
  Edge added{Intern(link.head), Intern(link.tail), 0, static_cast<Index>(link.type), 0, kNoIndex};
  added.attribute = Intern(link.attribute != 0 ? link.attribute : link.guid);
  if (link.attribute == 0) Declare(added.attribute, Kind::kLink);

  Node& head = nodes_[added.head];
  bool first_of_its_type = false;
  if (link.type == RelationshipType::kLabel) {
    added.next_from_head = std::exchange(head.properties, index);
    first_of_its_type = added.next_from_head == kNoIndex;
    const bool may_be_link = head.kind == Kind::kUndeclared || head.kind == Kind::kLink;
    if (first_of_its_type && may_be_link) head.detail = added.tail;
  } else if (FirstData(head) != kNoIndex) {
    added.next_from_head = std::exchange(edges_[head.out].next_from_head, index);
  } else {
    added.next_from_head = std::exchange(head.out, index);
    first_of_its_type = link.type == RelationshipType::kData;
  }
  if (link.type == RelationshipType::kRetention) {
    added.next_to_tail = std::exchange(nodes_[added.tail].in, index);
  }
  edges_.push_back(added);
  Classify(index);
  if (first_of_its_type) Wake(added.head);
}

Index TimelineGraph::FirstData(const Node& head) const {
  return head.out != kNoIndex && edges_[head.out].Is(RelationshipType::kData) ? head.out : kNoIndex;
}

TimelineGraph::Text TimelineGraph::LabelText(Index label) const {
  const Node& node = nodes_[label];
  if (node.kind == Kind::kLabel) return {texts_[node.detail]};
  return {.missing = node.kind == Kind::kUndeclared ? label : kNoIndex};
}

TimelineGraph::Text TimelineGraph::AttributeText(const Edge& link) const {
  const Node& attribute = nodes_[link.attribute];
  if (attribute.kind != Kind::kLink) return LabelText(link.attribute);
  if (attribute.properties == kNoIndex) return {.missing = link.attribute};
  return LabelText(attribute.detail);
}

TimelineGraph::Text TimelineGraph::EventName(const Edge& link) const {
  Index event_class = link.attribute;
  if (nodes_[event_class].kind == Kind::kLink) {
    // In the old idiom a data link leads from the event to its class.
    const Index data = FirstData(nodes_[link.tail]);
    if (data == kNoIndex) return {.missing = link.tail};
    event_class = edges_[data].tail;
  }
  const Node& node = nodes_[event_class];
  if (node.kind != Kind::kClass) {
    return {.missing = node.kind == Kind::kUndeclared ? event_class : kNoIndex};
  }
  if (node.detail != kNoIndex) return LabelText(node.detail);
  return {TextOf(OldEventClassName(node.guid()))};
}

// Keeps the count of completed inferences. An edge whose meaning is not known yet waits for the
// node that is missing. A node wakes its edges at most three times, so the work stays linear.
void TimelineGraph::Classify(Index edge) {
  const Edge& link = edges_[edge];
  Node& head = nodes_[link.head];
  const bool was_complete = head.inference && head.ended;
  const auto is = [&](const Text& text, Word wanted) {
    if (text.missing != kNoIndex) {
      nodes_[text.missing].awaited = true;
      waiting_[text.missing].push_back(edge);
    }
    return text.value == TextOf(wanted);
  };
  if (link.Is(RelationshipType::kLabel)) {
    if (is(LabelText(link.tail), Word::kInference) && is(AttributeText(link), Word::kType)) {
      head.inference = true;
    }
  } else if (link.Is(RelationshipType::kExecution)) {
    const Kind tail = nodes_[link.tail].kind;
    const Text name = tail == Kind::kUndeclared ? Text{.missing = link.tail} : EventName(link);
    if (is(name, Word::kEndOfLife) && tail == Kind::kEvent) head.ended = true;
  }
  if (head.inference && head.ended && !was_complete) ++completed_;
}

void TimelineGraph::Wake(Index node) {
  if (!nodes_[node].awaited) return;
  nodes_[node].awaited = false;
  const auto woken = waiting_.extract(node);
  for (const Index edge : woken.mapped()) Classify(edge);
}

}  // namespace pipecheck::hosting
