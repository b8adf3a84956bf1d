#include "reference/host/timeline_graph.h"

#include <random>
#include <utility>

namespace pipecheck::hosting {
namespace {

constexpr std::size_t kFirstSlots = 64;
constexpr std::size_t kTextPerMessage = 64;
// These bound the direct table, whatever the GUIDs.
constexpr Guid kDirectSlack = 1 << 12;
constexpr Guid kDirectPerNode = 4;

// The finaliser of SplitMix64.
std::uint64_t Scramble(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

// The hash has a secret key, so no target can choose GUIDs that collide.
std::uint64_t SecretKey() {
  static const auto kKey = std::uint64_t{std::random_device()()} << 32 | std::random_device()();
  return kKey;
}

}  // namespace

TimelineGraph::TimelineGraph(std::size_t max_messages)
    : room_(max_messages), key_(SecretKey()), slots_(kFirstSlots, kNoIndex) {}

bool TimelineGraph::Admit(std::size_t cost) {
  if (cost > room_) {
    room_ = 0;
    ++ignored_;
    return false;
  }
  room_ -= cost;
  return true;
}

std::size_t TimelineGraph::SlotOf(Guid guid) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = Scramble(guid ^ key_) & mask;
  while (slots_[slot] != kNoIndex && nodes_[slots_[slot]].guid() != guid) slot = (slot + 1) & mask;
  return slot;
}

Index TimelineGraph::Intern(Guid guid) {
  if (const Index known = Find(guid); known != kNoIndex) return known;
  const auto index = static_cast<Index>(nodes_.size());
  nodes_.push_back({static_cast<std::uint32_t>(guid), static_cast<std::uint32_t>(guid >> 32)});
  if (guid < kDirectSlack + kDirectPerNode * Guid{index}) {
    while (direct_.size() <= guid) direct_.push_back(kNoIndex);
    direct_[static_cast<std::size_t>(guid)] = index;
  } else {
    slots_[SlotOf(guid)] = index;
    if (2 * ++hashed_ > slots_.size()) GrowSlots();
  }
  return index;
}

void TimelineGraph::GrowSlots() {
  // The nodes hold all that the table did, so the old one is freed before the new one is filled.
  const std::size_t size = 2 * slots_.size();
  std::vector<Index> larger;
  larger.reserve(size);
  slots_ = std::move(larger);
  slots_.resize(size, kNoIndex);
  for (Index index = 0; index < nodes_.size(); ++index) {
    const Guid guid = nodes_[index].guid();
    if (FindDirect(guid) != kNoIndex) continue;
    std::size_t free = Scramble(guid ^ key_) & (size - 1);
    while (slots_[free] != kNoIndex) free = (free + 1) & (size - 1);
    slots_[free] = index;
  }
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
  if (node.guid() == kOldStartOfLife) return {"start_of_life"};
  if (node.guid() == kOldEndOfLife) return {"end_of_life"};
  return {};
}

// Keeps the count of completed inferences. An edge whose meaning is not known yet waits for the
// node that is missing. A node wakes its edges at most three times, so the work stays linear.
void TimelineGraph::Classify(Index edge) {
  const Edge& link = edges_[edge];
  Node& head = nodes_[link.head];
  const bool was_complete = head.inference && head.ended;
  const auto is = [&](const Text& text, std::string_view wanted) {
    if (text.missing != kNoIndex) {
      nodes_[text.missing].awaited = true;
      waiting_[text.missing].push_back(edge);
    }
    return text.value == wanted;
  };
  if (link.Is(RelationshipType::kLabel)) {
    if (is(LabelText(link.tail), "inference") && is(AttributeText(link), "type")) {
      head.inference = true;
    }
  } else if (link.Is(RelationshipType::kExecution)) {
    const Kind tail = nodes_[link.tail].kind;
    const Text name = tail == Kind::kUndeclared ? Text{.missing = link.tail} : EventName(link);
    if (is(name, "end_of_life") && tail == Kind::kEvent) head.ended = true;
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
