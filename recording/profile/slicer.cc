#include "recording/profile/slicer.h"

#include <algorithm>
#include <utility>

namespace pipecheck::recording {
namespace {

std::string_view NameOfHalf(bool is_start) {
  return TextOf(is_start ? Word::kStartOfLife : Word::kEndOfLife);
}

std::string_view LabelText(const auto* label) { return label ? label->text : std::string_view(); }

Owner OwnerOf(const auto& node) { return {node.guid, node.order, LabelText(node.name)}; }

// The tables are too big for the processor's cache. So links are handled this many at a time, and
// the memory that they need is fetched for all of them at once.
constexpr std::uint64_t kStep = 128;

// The items at the front of a queue that have waited long enough. They leave it with this object.
template <typename Queue>
class Due {
 public:
  Due(Queue& queue, std::uint64_t age, std::uint64_t clock)
      : queue_(queue), end_(std::ranges::find_if(queue, [&](const auto& each) {
          return each.clock + age > clock;
        })) {}
  Due(const Due&) = delete;
  Due& operator=(const Due&) = delete;
  ~Due() { queue_.erase(begin(), end()); }

  auto begin() const { return queue_.begin(); }
  auto end() const { return end_; }

 private:
  Queue& queue_;
  typename Queue::iterator end_;
};

}  // namespace

void Slicer::OnLabel(const LabelView& label, MessagePlace /*place*/) {
  const auto [text, is_new] = labels_.Add(label.guid);
  if (is_new) text = &texts_.emplace_back(Text{ProfileText(label.text), WordOf(label.text)});
}

void Slicer::OnEventClass(const EventClass& event_class, MessagePlace /*place*/) {
  if (event_class.name) class_names_.Add(event_class.guid, *event_class.name);
}

void Slicer::OnEvent(const Event& event, MessagePlace /*place*/) {
  events_.Prefetch(event.guid);
  new_events_.push_back(event);
  if (new_events_.size() == kStep) StoreEvents();
}

void Slicer::StoreEvents() {
  for (const Event& event : new_events_) {
    if (events_.Add(event.guid, {event.timestamp, event.thread}).second)
      event_guids_.push_back({clock_, event.guid});
  }
  new_events_.clear();
}

void Slicer::OnRelationship(const Relationship& link, MessagePlace /*place*/) {
  using enum RelationshipType;
  if ((link.type == kData || link.type == kLabel) && link.attribute == 0 &&
      qualifiers_.Add(link.head, link.tail).second) {
    qualified_guids_.push_back({clock_, link.head});
  }
  if (link.type == kExecution) event_links_.push_back({clock_, link});
  if (link.type == kLabel || link.type == kRetention) structure_links_.push_back({clock_, link});
  if (++clock_ % kStep == 0) Advance(clock_);
}

void Slicer::Advance(std::uint64_t clock) {
  StoreEvents();
  const Due structure(structure_links_, kPatience, clock);
  for (const auto& [when, link] : structure) {
    nodes_.Prefetch(link.type == RelationshipType::kLabel ? link.head : link.tail);
  }
  for (const auto& [when, link] : structure) {
    link.type == RelationshipType::kLabel ? ApplyProperty(link) : ApplyRetention(link);
  }

  const Due events(event_links_, 2 * kPatience, clock);
  for (const auto& [when, link] : events) {
    events_.Prefetch(link.tail);
    nodes_.Prefetch(link.head);
  }
  for (const auto& [when, link] : events) __builtin_prefetch(FindNode(link.head));
  for (const auto& [when, link] : events) ApplyEvent(link);
  Forget(clock);
}

void Slicer::Forget(std::uint64_t clock) {
  const Due events(event_guids_, 3 * kPatience, clock);
  const Due ended(ended_, kPatience, clock);
  for (const auto& [when, guid] : events) events_.Prefetch(guid);
  for (const auto& [when, guid] : ended) nodes_.Prefetch(guid);
  for (const auto& [when, guid] : ended) __builtin_prefetch(FindNode(guid));
  for (const auto& [when, guid] : events) events_.Erase(guid);
  for (const auto& [when, guid] : ended) {
    Node* const* const node = nodes_.Find(guid);
    if (node == nullptr || (*node)->referred_to) continue;
    free_nodes_.push_back(*node);
    nodes_.Erase(guid);
  }
  for (const auto& [when, guid] : Due(qualified_guids_, 3 * kPatience, clock))
    qualifiers_.Erase(guid);
}

void Slicer::Finish() {
  CatchUp();
  auto rest = std::exchange(half_lives_, {}).Entries();
  std::ranges::sort(
      rest, {}, [](const auto& each) { return std::pair(each.second.moment.time, each.first); });
  for (const auto& [entity, half] : rest) EmitEvent(entity, half.moment, NameOfHalf(half.is_start));
}

const Slicer::Text* Slicer::Label(Guid guid) const {
  const Text* const* const text = labels_.Find(guid);
  return text ? *text : nullptr;
}

Word Slicer::Attribute(const Relationship& link) const {
  const Guid* const label = link.attribute != 0 ? &link.attribute : qualifiers_.Find(link.guid);
  const Text* const text = label ? Label(*label) : nullptr;
  const Word word = text ? text->word : Word::kOther;
  return link.type == RelationshipType::kRetention ? RetentionSense(label != nullptr, word) : word;
}

std::pair<Word, std::string_view> Slicer::ClassOf(const Relationship& link) const {
  const Guid* const stated = link.attribute != 0 ? &link.attribute : qualifiers_.Find(link.tail);
  const Guid event_class = stated ? *stated : 0;
  const Guid* const name = class_names_.Find(event_class);
  if (const Text* text = name ? Label(*name) : nullptr) return {text->word, text->text};
  const Word word = OldEventClassName(event_class);
  return {word, word == Word::kOther ? "event" : TextOf(word)};
}

Slicer::Node& Slicer::NodeOf(Guid guid) {
  const auto [node, is_new] = nodes_.Add(guid);
  if (!is_new) return *node;
  if (free_nodes_.empty()) free_nodes_.push_back(&node_store_.emplace_back());
  node = free_nodes_.back();
  free_nodes_.pop_back();
  if (!free_nodes_.empty()) __builtin_prefetch(free_nodes_.back());
  return *node = {.guid = guid, .order = nodes_made_++};
}

const Slicer::Node* Slicer::FindNode(Guid guid) const {
  Node* const* const node = nodes_.Find(guid);
  return node ? *node : nullptr;
}

const Slicer::Node* Slicer::ParentOf(const Node* node) const {
  return node && node->has_parent ? FindNode(node->parent) : nullptr;
}

void Slicer::ApplyProperty(const Relationship& link) {
  const Word key = Attribute(link);
  if (key == Word::kName) NodeOf(link.head).name = Label(link.tail);
  if (key == Word::kType) NodeOf(link.head).type = Label(link.tail);
  if (key == Word::kBackendId) NodeOf(link.head).backend = Label(link.tail);
}

void Slicer::ApplyRetention(const Relationship& link) {
  using enum Word;
  const Word attribute = Attribute(link);
  if (attribute != kChild && attribute != kExecutionOf) return;
  Node& head = NodeOf(link.head);
  Node& tail = NodeOf(link.tail);
  const Word type = tail.kind();
  if (attribute == kExecutionOf || IsRunOf(head.kind(), type)) {
    if (tail.run_of != nullptr) return;
    tail.run_of = &head;
    head.referred_to = true;
    return;
  }
  // A workload may be listed under each inference that runs it. Its layer is what names it.
  if (type == kWorkload && head.kind() == kInference) return;
  if (std::exchange(tail.has_parent, true)) {
    if (tail.parent != head.guid && head.kind() != kInference) tail.several_parents = true;
    return;
  }
  tail.parent = head.guid;
  if (type == kWorkload || type == kLayer || head.kind() == kLayer) head.referred_to = true;
}

void Slicer::ApplyEvent(const Relationship& link) {
  const Moment* const moment = events_.Find(link.tail);
  if (moment == nullptr) {
    ++lost_events_;
    return;
  }
  const auto [word, event] = ClassOf(link);
  if (word != Word::kStartOfLife && word != Word::kEndOfLife)
    return EmitEvent(link.head, *moment, event);

  const HalfLife half{*moment, word == Word::kStartOfLife};
  const auto [entry, is_first] = half_lives_.Add(link.head, half);
  if (is_first) return;
  const HalfLife other = entry;
  if (other.is_start == half.is_start && other.moment.time == half.moment.time)
    return;  // A repeat.
  const Moment start = (half.is_start ? half : other).moment;
  const Moment end = (half.is_start ? other : half).moment;
  if (other.is_start == half.is_start || end.time < start.time) {
    entry = half;
    return EmitEvent(link.head, other.moment, NameOfHalf(other.is_start));
  }
  half_lives_.Erase(link.head);
  Slice slice = Describe(link.head);
  slice.start = start;
  slice.end = end;
  sink_(slice);
  ended_.push_back({clock_, link.head});
}

void Slicer::DescribeExecution(const Node& node, Slice& slice) const {
  const Node* const workload = node.run_of;
  const Node* const layer = ParentOf(workload);
  const Node* const inference = ParentOf(&node);
  const Node* network =
      inference && inference->kind() == Word::kInference ? inference->run_of : nullptr;
  if (network == nullptr) network = ParentOf(layer);
  if (network != nullptr) slice.network = OwnerOf(*network);
  if (workload == nullptr) return;

  slice.layer = OwnerOf(layer && !workload->several_parents ? *layer : *workload);
  const std::string_view layer_name = layer ? LabelText(layer->name) : "";
  slice.layer->name = layer_name.empty() ? slice.run_of : layer_name;
  if (!slice.name.empty()) return;
  slice.name = slice.layer->name;
  slice.doubtful_name = workload->several_parents;
}

Slice Slicer::Describe(Guid entity) const {
  const Node* const node = FindNode(entity);
  if (node == nullptr) return {.entity = entity, .name = "entity"};
  const Node* const subject = node->run_of;
  Slice slice{.entity = entity,
              .name = LabelText(node->name),
              .type = LabelText(node->type),
              .backend = LabelText(node->backend || !subject ? node->backend : subject->backend),
              .run_of = subject ? LabelText(subject->name) : ""};
  if (node->has_parent) slice.parent = node->parent;
  if (node->kind() == Word::kWorkloadExecution) {
    slice.kind = Slice::Kind::kWorkloadExecution;
    DescribeExecution(*node, slice);
  } else if (node->kind() == Word::kInference) {
    slice.kind = Slice::Kind::kInference;
    if (subject != nullptr) slice.network = OwnerOf(*subject);
  } else if (node->kind() == Word::kNetwork) {
    slice.kind = Slice::Kind::kNetwork;
    slice.network = OwnerOf(*node);
  }
  if (slice.name.empty()) slice.name = slice.type.empty() ? "entity" : slice.type;
  return slice;
}

void Slicer::EmitEvent(Guid entity, Moment moment, std::string_view event) {
  Slice slice = Describe(entity);
  slice.start = moment;
  slice.event = event;
  sink_(slice);
}

}  // namespace pipecheck::recording
