#include "recording/export/slicer.h"

#include <algorithm>
#include <vector>

namespace pipecheck::reports {
namespace {

constexpr std::string_view kStart = "start_of_life";
constexpr std::string_view kEnd = "end_of_life";

std::string_view TextOf(const std::string* label) { return label ? *label : std::string_view(); }

template <typename Value>
const Value* Find(const KeyedMap<Value>& map, Guid guid) {
  const auto found = map.find(guid);
  return found == map.end() ? nullptr : &found->second;
}

template <typename Queue, typename Use>
void TakeOlder(Queue& queue, std::uint64_t age, std::uint64_t clock, Use use) {
  for (; !queue.empty() && queue.front().clock + age <= clock; queue.pop_front())
    use(queue.front().item);
}

}  // namespace

void Slicer::OnLabel(const LabelView& label, MessagePlace /*place*/) {
  const auto [entry, is_new] = labels_.try_emplace(label.guid);
  if (is_new) entry->second = ExportText(label.text);
}

void Slicer::OnEventClass(const EventClass& event_class, MessagePlace /*place*/) {
  if (event_class.name) class_names_.try_emplace(event_class.guid, *event_class.name);
}

void Slicer::OnEvent(const Event& event, MessagePlace /*place*/) {
  if (events_.try_emplace(event.guid, Moment{event.timestamp, event.thread}).second) {
    fleeting_.push_back({clock_, event.guid});
  }
}

void Slicer::OnRelationship(const Relationship& link, MessagePlace /*place*/) {
  using enum RelationshipType;
  if ((link.type == kData || link.type == kLabel) && link.attribute == 0 &&
      qualifiers_.try_emplace(link.head, link.tail).second) {
    fleeting_.push_back({clock_, link.head});
  }
  if (link.type == kExecution) event_links_.push_back({clock_, link});
  if (link.type == kLabel || link.type == kRetention) structure_links_.push_back({clock_, link});
  Advance(++clock_);
}

void Slicer::Advance(std::uint64_t clock) {
  TakeOlder(structure_links_, kPatience, clock, [&](const Relationship& link) {
    link.type == RelationshipType::kLabel ? ApplyProperty(link) : ApplyRetention(link);
  });
  TakeOlder(event_links_, 2 * kPatience, clock,
            [&](const Relationship& link) { ApplyEvent(link); });
  TakeOlder(fleeting_, 3 * kPatience, clock, [&](Guid guid) {
    events_.erase(guid);
    qualifiers_.erase(guid);
  });
  TakeOlder(ended_, kPatience, clock, [&](Guid guid) {
    const auto node = nodes_.find(guid);
    if (node != nodes_.end() && !node->second.referred_to) nodes_.erase(node);
  });
}

void Slicer::Finish() {
  Advance(clock_ + 2 * kPatience);
  std::vector<std::pair<Guid, HalfLife>> rest(half_lives_.begin(), half_lives_.end());
  half_lives_.clear();
  std::ranges::sort(
      rest, {}, [](const auto& each) { return std::pair(each.second.moment.time, each.first); });
  for (const auto& [entity, half] : rest)
    EmitEvent(entity, half.moment, half.is_start ? kStart : kEnd);
}

const std::string* Slicer::Label(Guid guid) const { return Find(labels_, guid); }

std::optional<Guid> Slicer::Qualifier(Guid guid) const {
  const Guid* const qualifier = Find(qualifiers_, guid);
  return qualifier ? std::optional(*qualifier) : std::nullopt;
}

std::string_view Slicer::Attribute(const Relationship& link) const {
  const auto label = link.attribute != 0 ? link.attribute : Qualifier(link.guid);
  if (!label) return link.type == RelationshipType::kRetention ? "child" : "";
  return TextOf(Label(*label));
}

std::string_view Slicer::ClassName(const Relationship& link) const {
  const Guid event_class = link.attribute != 0 ? link.attribute : Qualifier(link.tail).value_or(0);
  const Guid* const name = Find(class_names_, event_class);
  if (const std::string* text = name ? Label(*name) : nullptr) return *text;
  if (event_class == kOldStartOfLife) return kStart;
  return event_class == kOldEndOfLife ? kEnd : "event";
}

void Slicer::ApplyProperty(const Relationship& link) {
  const std::string_view key = Attribute(link);
  if (key == "name") nodes_[link.head].name = Label(link.tail);
  if (key == "type") nodes_[link.head].type = Label(link.tail);
  if (key == "backendId") nodes_[link.head].backend = Label(link.tail);
}

void Slicer::ApplyRetention(const Relationship& link) {
  const std::string_view attribute = Attribute(link);
  if (attribute != "child" && attribute != "execution_of") return;
  Node& head = nodes_[link.head];
  Node& tail = nodes_[link.tail];
  const std::string_view type = TextOf(tail.type);
  // The old form has no execution_of.
  const bool runs = attribute == "execution_of" ||
                    (type == "workload_execution" && TextOf(head.type) == "workload") ||
                    (type == "inference" && TextOf(head.type) == "network");
  // Only a workload takes its name from its parent. So an inference need not stay for its runs.
  if (!runs && !type.empty() && type != "workload") return;
  if (!runs && TextOf(head.type) == "inference") return;
  const Node*& first = runs ? tail.run_of : tail.parent;
  if (first == nullptr) {
    first = &head;
    head.referred_to = true;
  }
  if (!runs && first != &head) tail.several_parents = true;
}

void Slicer::ApplyEvent(const Relationship& link) {
  const Moment* const moment = Find(events_, link.tail);
  if (moment == nullptr) {
    ++lost_events_;
    return;
  }
  const std::string_view event = ClassName(link);
  if (event != kStart && event != kEnd) return EmitEvent(link.head, *moment, event);

  const HalfLife half{*moment, event == kStart};
  const auto [entry, is_first] = half_lives_.try_emplace(link.head, half);
  if (is_first) return;
  const HalfLife other = entry->second;
  if (other.is_start == half.is_start && other.moment.time == half.moment.time)
    return;  // A repeat.
  const Moment start = (half.is_start ? half : other).moment;
  const Moment end = (half.is_start ? other : half).moment;
  if (other.is_start == half.is_start || end.time < start.time) {
    entry->second = half;
    return EmitEvent(link.head, other.moment, other.is_start ? kStart : kEnd);
  }
  half_lives_.erase(entry);
  Slice slice = Describe(link.head);
  slice.start = start;
  slice.end = end;
  sink_(slice);
  ended_.push_back({clock_, link.head});
}

Slice Slicer::Describe(Guid entity) const {
  static constexpr Node kUnknown{};
  const auto or_unknown = [](const Node* node) -> const Node& { return node ? *node : kUnknown; };
  const Node& node = or_unknown(Find(nodes_, entity));
  const Node& subject = or_unknown(node.run_of);
  Slice slice{.entity = entity,
              .name = TextOf(node.name),
              .type = TextOf(node.type),
              .backend = TextOf(node.backend ? node.backend : subject.backend),
              .run_of = TextOf(subject.name)};
  if (slice.name.empty() && slice.type == "workload_execution") {
    const std::string_view layer = TextOf(or_unknown(subject.parent).name);
    slice.name = layer.empty() ? slice.run_of : layer;
    slice.doubtful_name = subject.several_parents;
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

}  // namespace pipecheck::reports
