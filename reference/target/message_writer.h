// Writes the standard timeline messages in place, in either byte order and either form.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "pipecheck/wire/bytes.h"
#include "pipecheck/wire/timeline.h"
#include "reference/target/text.h"

namespace pipecheck::target {

// The most that each takes, in either form. No message is smaller than an entity.
inline constexpr std::size_t kEntitySize = 12;
inline constexpr std::size_t kEventClassSize = 20;
inline constexpr std::size_t kLinkSize = 64;
inline constexpr std::size_t kEventSize = 92;
constexpr std::size_t LabelSize(std::string_view text) { return 12 + StringSize(text); }

// The old form's classes have no names, and hosts know these two by value.
inline constexpr Guid kStartOfLife = kOldStartOfLife;
inline constexpr Guid kEndOfLife = kOldEndOfLife;

constexpr std::uint8_t ThreadIdSize(TimelineForm form) {
  return form == TimelineForm::kOld ? 8 : 4;
}

// The caller provides the room, and a run of unused GUIDs: one for each message.
class MessageWriter {
 public:
  MessageWriter(std::uint8_t* position, Guid next_guid, ByteOrder order, TimelineForm form)
      : position_(position), next_guid_(next_guid), order_(order), form_(form) {}

  std::uint8_t* position() const { return position_; }
  Guid next_guid() const { return next_guid_; }
  Guid NewGuid() { return next_guid_++; }

  Guid AddLabel(std::string_view ascii) {
    const Guid guid = NewGuid();
    std::uint8_t* const end = position_ + LabelSize(ascii);
    Put(kLabelId, guid, static_cast<std::uint32_t>(ascii.size() + 1));
    std::fill(std::copy(ascii.begin(), ascii.end(), position_), end, 0);
    position_ = end;
    return guid;
  }

  void AddEntity(Guid guid) { Put(kEntityId, guid); }

  void AddEventClass(Guid guid, Guid name) {
    Put(kEventClassId, guid);
    if (form_ == TimelineForm::kCurrent) Put(name);
  }

  // In the old form an attribute is a second link, from the first.
  void AddLink(RelationshipType type, Guid head, Guid tail, Guid attribute) {
    const Guid link = PutLink(type, head, tail);
    if (form_ == TimelineForm::kCurrent) {
      Put(attribute);
    } else if (attribute != 0) {
      PutLink(RelationshipType::kLabel, link, attribute);
    }
  }

  // An event and its link from the entity. In the old form its class is a data link.
  void AddEvent(Guid entity, Guid event_class, std::uint64_t timestamp, std::uint32_t thread) {
    const Guid event = NewGuid();
    if (form_ == TimelineForm::kCurrent) {
      Put(kEventId, timestamp, thread, event);
      PutLink(RelationshipType::kExecution, entity, event);
      Put(event_class);
    } else {
      Put(kEventId, timestamp, std::uint64_t{thread}, event);
      PutLink(RelationshipType::kExecution, entity, event);
      PutLink(RelationshipType::kData, event, event_class);
    }
  }

 private:
  // The ids of StandardTimelineDirectory.
  static constexpr std::uint32_t kLabelId = 0;
  static constexpr std::uint32_t kEntityId = 1;
  static constexpr std::uint32_t kEventClassId = 2;
  static constexpr std::uint32_t kLinkId = 3;
  static constexpr std::uint32_t kEventId = 4;

  template <typename... Words>
  [[gnu::always_inline]] void Put(Words... words) {
    if (order_ == ByteOrder::kLittle) {
      ((position_ = Store(position_, words, ByteOrder::kLittle)), ...);
    } else {
      ((position_ = Store(position_, words, ByteOrder::kBig)), ...);
    }
  }

  [[gnu::always_inline]] Guid PutLink(RelationshipType type, Guid head, Guid tail) {
    const Guid link = NewGuid();
    Put(kLinkId, static_cast<std::uint32_t>(type), link, head, tail);
    return link;
  }

  std::uint8_t* position_;
  Guid next_guid_;
  ByteOrder order_;
  TimelineForm form_;
};

}  // namespace pipecheck::target
