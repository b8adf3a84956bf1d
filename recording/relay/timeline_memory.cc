#include "recording/relay/timeline_memory.h"

#include <algorithm>
#include <array>
#include <optional>

namespace pipecheck::relay {

struct TimelineMemory::Shape final : MessageVisitor {
  enum class Message : std::uint8_t {
    kNone,
    kLabel,
    kEntity,
    kProperty,
    kRetention,
    kEvent,
    kOther
  };
  using Opening = std::array<Message, 5>;

  void OnLabel(const LabelView& /*label*/, MessagePlace /*place*/) override {
    has_label = true;
    Count(Message::kLabel);
  }
  void OnEntity(const Entity& entity, MessagePlace /*place*/) override {
    if (count == 0) first_entity = entity.guid;
    Count(Message::kEntity);
  }
  void OnRelationship(const Relationship& link, MessagePlace /*place*/) override {
    last_link = link;
    links_an_event = links_an_event || link.type == RelationshipType::kExecution;
    Count(link.type == RelationshipType::kLabel       ? Message::kProperty
          : link.type == RelationshipType::kRetention ? Message::kRetention
                                                      : Message::kOther);
  }
  void OnEvent(const Event& event, MessagePlace /*place*/) override {
    last_event = event;
    Count(Message::kEvent);
  }

  void Count(Message message) {
    if (count < opening.size()) opening[count] = message;
    ++count;
  }

  // A network's first packet has an event too, but only structure has labels.
  bool IsRun() const { return (last_event || links_an_event) && !has_label; }
  // The entity, its type, its backend's label and link, and the link from its layer.
  bool IsOneWorkload() const {
    using enum Message;
    return count == opening.size() &&
           opening == Opening{kEntity, kProperty, kLabel, kProperty, kRetention};
  }
  // A workload's execution has a second retention link before its event.
  bool BeginsInference() const {
    using enum Message;
    return opening == Opening{kEntity, kProperty, kRetention, kEvent, kOther};
  }

  Opening opening{};
  std::size_t count = 0;
  bool has_label = false;
  bool links_an_event = false;
  Guid first_entity = 0;
  Relationship last_link{};
  std::optional<Event> last_event;
};

TimelineMemory::Kind TimelineMemory::Add(const Frame& frame, const Decoder& decoder) {
  Shape shape;
  Defects defects;
  decoder.VisitMessages(frame, shape, defects);
  if (shape.last_event) latest_time_ = std::max(latest_time_, shape.last_event->timestamp);
  if (shape.IsRun()) return FollowRun(shape);
  if (!shape.IsOneWorkload()) {
    if (MakeRoom(frame.bytes.size()))
      structure_.emplace_back(frame.bytes.begin(), frame.bytes.end());
    return Kind::kStructure;
  }
  const Guid layer = shape.last_link.head;
  const bool fits = workloads_.contains(layer) ? true : MakeRoom(frame.bytes.size());
  if (fits) workloads_[layer].assign(frame.bytes.begin(), frame.bytes.end());
  return Kind::kWorkload;
}

TimelineMemory::Kind TimelineMemory::FollowRun(const Shape& shape) {
  if (shape.BeginsInference() && shape.last_event)
    runs_[shape.last_event->thread] = {shape.first_entity};
  // An inference's last packet may hold nothing but the link to its last event.
  const auto run = shape.last_event
                       ? runs_.find(shape.last_event->thread)
                       : std::ranges::find(runs_, shape.last_link.head,
                                           [](const auto& each) { return each.second.inference; });
  if (run == runs_.end()) return Kind::kRun;
  const Kind kind = run->second.missed ? Kind::kRestOfMissedRun : Kind::kRun;
  const bool ends = shape.last_link.type == RelationshipType::kExecution &&
                    shape.last_link.head == run->second.inference;
  if (ends) runs_.erase(run);
  return kind;
}

bool TimelineMemory::MakeRoom(std::size_t size) {
  const bool fits = size_ + size <= max_size_;
  if (fits) {
    size_ += size;
  } else {
    ++forgotten_;
  }
  return fits;
}

std::vector<ByteView> TimelineMemory::Join() {
  for (auto& [thread, run] : runs_) run.missed = true;
  std::vector<ByteView> packets(structure_.begin(), structure_.end());
  for (const auto& [layer, packet] : workloads_) packets.emplace_back(packet);
  return packets;
}

}  // namespace pipecheck::relay
