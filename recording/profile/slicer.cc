#include "recording/profile/slicer.h"

#include <algorithm>
#include <utility>

namespace pipecheck::recording {
namespace {

std::string_view NameOfHalf(bool is_start) {
  return TextOf(is_start ? Word::kStartOfLife : Word::kEndOfLife);
}

}  // namespace

void Slicer::OnLabel(const LabelView& label, MessagePlace /*place*/) {
  const auto [text, is_new] = labels_.Add(label.guid);
  if (is_new) text = &texts_.emplace_back(LabelText{ProfileText(label.text), WordOf(label.text)});
}

void Slicer::OnEventClass(const EventClass& event_class, MessagePlace /*place*/) {
  if (event_class.name) class_names_.Add(event_class.guid, *event_class.name);
}

void Slicer::OnEvent(const Event& event, MessagePlace /*place*/) { events_.Add(event, clock_); }

void Slicer::OnRelationship(const Relationship& link, MessagePlace /*place*/) {
  using enum RelationshipType;
  if ((link.type == kData || link.type == kLabel) && link.attribute == 0 &&
      qualifiers_.Add(link.head, link.tail).second) {
    qualified_guids_.Add(link.head, clock_);
  }
  if (link.type == kExecution)
    event_links_.Add({link.head, link.tail, link.attribute, events_.count()}, clock_);
  if ((link.type == kLabel || link.type == kRetention) &&
      !(structure_links_.empty() && ApplyStructure(link, /*may_wait=*/true)))
    structure_links_.Add(link, clock_);
  if (++clock_ % kDelayStep != 0) return;
  AdvanceStructure(clock_);
  event_clock_ = std::max(event_clock_, structure_links_.empty() ? clock_ + kPatience : clock_);
  AdvanceEvents(event_clock_);
}

void Slicer::CatchUp() {
  const std::uint64_t all_due = NextDelayStep(clock_ + 2 * kPatience);
  AdvanceStructure(all_due);
  AdvanceEvents(all_due);
}

void Slicer::AdvanceStructure(std::uint64_t clock) {
  structure_links_.TakeDue(clock, [this](std::span<const Relationship> links) {
    for (const Relationship& link : links) ApplyStructure(link, /*may_wait=*/false);
  });
}

// What a link names has left the processor's cache by the time that it is due. So it is fetched for
// a whole batch at once.
void Slicer::AdvanceEvents(std::uint64_t clock) {
  event_links_.TakeDue(clock, [this](std::span<const EventLink> links) {
    for (const EventLink& link : links) entities_.Prefetch(link.entity);
    for (const EventLink& link : links) ApplyEvent(link);
  });
  held_.TakeDue(clock, [this](std::span<const Guid> guids) {
    for (const Guid guid : guids) {
      Node* const inference = entities_.Find(guid);
      if (inference && entities_.ProgressOf(*inference).held) EmitInference(*inference);
    }
  });
  events_.Forget(3 * kPatience, clock);
  ended_.TakeDue(clock, [this](std::span<const Guid> guids) {
    for (const Guid guid : guids) entities_.Prefetch(guid);
    for (const Guid guid : guids) entities_.Forget(guid);
  });
  qualified_guids_.TakeDue(clock, [this](std::span<const Guid> guids) {
    for (const Guid guid : guids) qualifiers_.Erase(guid);
  });
}

void Slicer::Finish() {
  CatchUp();
  auto rest = std::exchange(half_lives_, {}).Entries();
  std::ranges::sort(
      rest, {}, [](const auto& each) { return std::pair(each.second.moment.time, each.first); });
  for (const auto& [entity, half] : rest) EmitEvent(entity, half.moment, NameOfHalf(half.is_start));
}

const LabelText* Slicer::Label(Guid guid) const {
  const LabelText* const* const text = labels_.Find(guid);
  return text ? *text : nullptr;
}

const Guid* Slicer::AttributeOf(const Relationship& link) const {
  return link.attribute != 0 ? &link.attribute : qualifiers_.Find(link.guid);
}

std::pair<Word, std::string_view> Slicer::ClassOf(const EventLink& link) const {
  const Guid* const stated = link.attribute != 0 ? &link.attribute : qualifiers_.Find(link.event);
  const Guid event_class = stated ? *stated : 0;
  const Guid* const name = class_names_.Find(event_class);
  if (const LabelText* text = name ? Label(*name) : nullptr) return {text->word, text->text};
  const Word word = OldEventClassName(event_class);
  return {word, word == Word::kOther ? "event" : TextOf(word)};
}

bool Slicer::ApplyStructure(const Relationship& link, bool may_wait) {
  const Guid* const stated = AttributeOf(link);
  const LabelText* const attribute = stated ? Label(*stated) : nullptr;
  if (attribute == nullptr && may_wait) return false;
  if (link.type == RelationshipType::kRetention) {
    ApplyRetention(link,
                   RetentionSense(stated != nullptr, attribute ? attribute->word : Word::kOther));
  } else if (attribute != nullptr) {
    const LabelText* const value = Label(link.tail);
    if (value == nullptr && may_wait) return false;
    ApplyProperty(link.head, *attribute, value);
  }
  return true;
}

void Slicer::ApplyProperty(Guid entity, const LabelText& key, const LabelText* value) {
  Node& node = entities_.Of(entity);
  if (key.word == Word::kName) {
    node.name = value;
  } else if (key.word == Word::kType) {
    node.type = value;
    if (node.kind() == Word::kNetwork) networks_.OnDeclared(node.guid);
  } else if (key.word == Word::kBackendId) {
    node.backend = value;
  } else if (value != nullptr) {
    if (!node.properties) node.properties = std::make_unique<std::vector<Property>>();
    if (!SetProperty(*node.properties, {key.text, value->text})) ++lost_properties_;
  }
}

void Slicer::ApplyRetention(const Relationship& link, Word attribute) {
  using enum Word;
  if (attribute == kConnection) return graph_.OnConnection(link.head, link.tail);
  if (attribute != kChild && attribute != kExecutionOf) return;
  Node& head = entities_.Of(link.head);
  Node& tail = entities_.Of(link.tail);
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
    if (tail.parent == head.guid || head.kind() == kInference) return;
    tail.several_parents = true;
    return graph_.OnRivalParent(head, tail);
  }
  tail.parent = head.guid;
  if (type == kWorkload || type == kLayer || head.kind() == kLayer) {
    head.referred_to = true;
    graph_.OnChild(head, tail);
  } else if (type == kWorkloadExecution || head.kind() == kInference) {
    tail.awaited = true;
    ++entities_.ProgressOf(head).open;
  }
}

void Slicer::ApplyEvent(const EventLink& link) {
  const Event* const found = events_.Find(link.event, link.events_before);
  if (found == nullptr) {
    ++lost_events_;
    return;
  }
  const Moment moment{found->timestamp, found->thread};
  const auto [word, event] = ClassOf(link);
  if (word != Word::kStartOfLife && word != Word::kEndOfLife)
    return EmitEvent(link.entity, moment, event);

  const HalfLife half{moment, word == Word::kStartOfLife};
  Node* const node = entities_.Find(link.entity);
  if (node && node->kind() == Word::kNetwork) {
    half.is_start ? networks_.OnStart(link.entity, moment.time)
                  : networks_.OnEnd(link.entity, moment.time);
  } else if (node && node->kind() == Word::kInference && half.is_start) {
    NumberOf(*node);  // So they are numbered as they begin.
  }
  const auto [entry, is_first] = half_lives_.Add(link.entity, half);
  if (is_first) return;
  const HalfLife other = entry;
  if (other.is_start == half.is_start && other.moment.time == half.moment.time)
    return;  // A repeat.
  const Moment start = (half.is_start ? half : other).moment;
  const Moment end = (half.is_start ? other : half).moment;
  if (other.is_start == half.is_start || end.time < start.time) {
    entry = half;
    return EmitEvent(link.entity, other.moment, NameOfHalf(other.is_start));
  }
  half_lives_.Erase(link.entity);
  EndLife(link.entity, node, start, end);
}

void Slicer::EndLife(Guid entity, Node* node, Moment start, Moment end) {
  if (node && node->kind() == Word::kInference) {
    Progress& progress = entities_.ProgressOf(*node);
    if (progress.held) EmitInference(*node);  // An earlier life.
    progress.start = start;
    progress.end = end;
    if (progress.open == 0) return EmitInference(*node);
    progress.held = true;
    return held_.Add(entity, event_clock_);
  }
  Slice slice = Describe(entity, node);
  slice.start = start;
  slice.end = end;
  sink_(slice);
  ended_.Add(entity, event_clock_);
  if (node && node->awaited) EndChild(*node, slice);
}

void Slicer::EndChild(Node& child, const Slice& slice) {
  child.awaited = false;
  Node* const parent = entities_.ParentOf(&child);
  if (parent == nullptr || parent->progress == 0) return;
  Progress& progress = entities_.ProgressOf(*parent);
  if (progress.open > 0) --progress.open;
  if (slice.kind == Slice::Kind::kWorkloadExecution) {
    progress.first_start = std::min(progress.first_start, slice.start.time);
    progress.last_end = std::max(progress.last_end, slice.end_time());
    if (progress.held && child.run_of && parent->run_of &&
        graph_.LastWorkloadOf(parent->run_of->guid) == child.run_of->guid)
      progress.ran_last_workload = true;
  }
  if (progress.held && progress.open == 0) EmitInference(*parent);
}

void Slicer::EmitInference(Node& inference) {
  Slice slice = Describe(inference.guid, &inference);
  Progress& progress = entities_.ProgressOf(inference);
  slice.start = progress.start;
  slice.end = progress.end;
  // Alone, Arm NN never sends the last buffer of an asynchronous inference's executions.
  const bool must_run_last =
      is_armnn_ && inference.run_of && graph_.LastWorkloadOf(inference.run_of->guid);
  const bool ran = progress.first_start <= progress.last_end;
  bool known = ran || !must_run_last;
  if (ran && progress.first_start >= progress.end.time && progress.last_end > progress.end.time) {
    slice.end->time = progress.last_end;
    known = progress.open == 0 && (progress.ran_last_workload || !must_run_last);
  }
  if (!known) {
    slice.end.reset();
    slice.event = kUntimedEvent;
  }
  progress = {.number = progress.number};
  sink_(slice);
  ended_.Add(inference.guid, event_clock_);
}

std::uint64_t Slicer::NumberOf(Node& inference) {
  std::uint64_t& number = entities_.ProgressOf(inference).number;
  if (number == 0) number = networks_.LoadOf(inference.run_of).NumberAnInference();
  return number;
}

Networks::Load& Slicer::DescribeInference(Node& inference, Slice& slice) {
  Networks::Load& load = networks_.LoadOf(inference.run_of);
  slice.inference = NumberOf(inference);
  slice.network = &load.network();
  slice.load = load.number;
  return load;
}

void Slicer::DescribeExecution(const Node& node, Slice& slice) {
  const Node* const workload = node.run_of;
  const Node* const layer = workload ? graph_.LayerOf(*workload) : nullptr;
  Node* const parent = entities_.ParentOf(&node);
  Networks::Load* load =
      parent && parent->kind() == Word::kInference ? &DescribeInference(*parent, slice) : nullptr;
  if (load == nullptr || !load->network().known) {
    load = &networks_.LoadOf(entities_.ParentOf(entities_.ParentOf(workload)));
    slice.network = &load->network();
    slice.load = load->number;
  }
  slice.queued = OnlyQueues(slice.backend);
  if (workload == nullptr) return;

  Inherit(layer);
  slice.layer = &networks_.LayerOf(*load, *workload);
  slice.queued = slice.queued || slice.layer->waits;
  if (!slice.name.empty()) return;
  slice.name = slice.layer->given.empty() ? slice.layer->name : slice.layer->given;
  slice.doubtful_name = slice.layer->doubtful;
}

void Slicer::Inherit(const Node* node) {
  if (node == nullptr || !node->properties) return;
  for (const Property& property : *node->properties) {
    if (!SetProperty(properties_, property)) ++lost_properties_;
  }
}

Slice Slicer::Describe(Guid entity, Node* node) {
  if (node == nullptr) return {.entity = entity, .name = "entity"};
  const Node* const subject = node->run_of;
  Slice slice{.entity = entity,
              .name = ViewOf(node->name),
              .type = ViewOf(node->type),
              .backend = ViewOf(node->backend || !subject ? node->backend : subject->backend),
              .run_of = subject ? ViewOf(subject->name) : ""};
  if (node->has_parent) slice.parent = node->parent;
  properties_.clear();
  if (node->kind() == Word::kWorkloadExecution) {
    slice.kind = Slice::Kind::kWorkloadExecution;
    DescribeExecution(*node, slice);
  } else if (node->kind() == Word::kInference) {
    slice.kind = Slice::Kind::kInference;
    DescribeInference(*node, slice);
  } else if (node->kind() == Word::kNetwork) {
    slice.kind = Slice::Kind::kNetwork;
    const Networks::Load& load = networks_.LoadOf(node);
    slice.network = &load.network();
    slice.load = load.number;
  } else if (Node* const parent = entities_.ParentOf(node);
             parent && parent->kind() == Word::kInference) {
    DescribeInference(*parent, slice);
  }
  Inherit(subject);
  Inherit(node);
  slice.properties = properties_;
  if (slice.name.empty()) slice.name = slice.type.empty() ? "entity" : slice.type;
  return slice;
}

void Slicer::EmitEvent(Guid entity, Moment moment, std::string_view event) {
  Slice slice = Describe(entity, entities_.Find(entity));
  slice.start = moment;
  slice.event = event;
  sink_(slice);
}

}  // namespace pipecheck::recording
