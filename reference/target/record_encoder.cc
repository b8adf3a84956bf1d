#include "reference/target/record_encoder.h"

#include <algorithm>
#include <string_view>

namespace pipecheck::target {
namespace {

// The most by which the conversions of two clocks may disagree.
constexpr Duration kConversionError(500);

struct PropertyText {
  std::string_view key;
  std::string_view value;
};

PropertyText TextOf(const Slot* property) {
  const auto* const text = reinterpret_cast<const char*>(property + 2);
  const auto key_size = static_cast<std::size_t>(property[1].head);
  return {{text, key_size}, {text + key_size, static_cast<std::size_t>(property[1].value)}};
}

// The most that its messages take.
std::size_t WireSizeOf(const Slot* record) {
  if (KindOf(*record) != RecordKind::kProperty) return kEntitySize + 3 * kLinkSize + kEventSize;
  const PropertyText text = TextOf(record);
  return kLinkSize + (record->value == 0 ? LabelSize(text.key) : 0) + LabelSize(text.value);
}

}  // namespace

RecordEncoder::RecordEncoder(const ProfilerOptions& options, const Structure::KnownLabels& labels,
                             std::atomic<Guid>& guid_source)
    : order_(options.order),
      form_(options.timeline_form),
      labels_(labels),
      guid_source_(guid_source),
      wire_clock_(*options.clock) {}

void RecordEncoder::AdjustClocks(bool with_processor) {
  wire_clock_.Adjust();
  if (with_processor) processor_clock_.Add(ReadPair(ReadTicksInOrder));
}

inline std::uint64_t RecordEncoder::TimestampOf(const Slot& slot, Author& author) const {
  const auto [source, value] = StampOf(slot);
  TimePoint time{Duration(static_cast<Duration::rep>(value))};
  // Where the two clocks are too close to tell, the order of the thread's calls decides.
  const auto not_just_before = [&](TimePoint other) {
    return time < other && other - time < kConversionError ? other : time;
  };
  if (!wire_clock_.of_machine()) return ToTimestamp(wire_clock_.FromProgram(time));
  if (source == TimeSource::kProgram) {
    time = wire_clock_.FromProgram(time);
    author.last_given = time = not_just_before(author.last_read);
  } else {
    if (source == TimeSource::kProcessor) time = processor_clock_.ToTime(value);
    author.last_read = time = std::max(not_just_before(author.last_given), author.last_read);
  }
  return ToTimestamp(time);
}

inline const Slot* RecordEncoder::EncodeRecord(const Slot* slot, Author& author, Guid& next_scope,
                                               MessageWriter& writer) const {
  const RecordKind kind = KindOf(*slot);
  const Guid guid = GuidOf(*slot);
  const auto add_event = [&](Guid entity, Guid event_class) {
    writer.AddEvent(entity, event_class, TimestampOf(*slot, author), author.thread);
  };
  switch (kind) {
    case RecordKind::kEnd:
      add_event(guid, kEndOfLife);
      return slot + 1;
    case RecordKind::kBegin:
    case RecordKind::kTied: {
      const Guid scope = next_scope++;
      const auto [execution_of, parent] = kind == RecordKind::kTied ? slot[1] : Slot{};
      writer.AddEntity(scope);
      if (guid != 0) writer.AddLink(RelationshipType::kLabel, scope, guid, labels_.type);
      if (parent != 0) writer.AddLink(RelationshipType::kRetention, parent, scope, labels_.child);
      if (execution_of != 0)
        writer.AddLink(RelationshipType::kRetention, execution_of, scope, labels_.execution_of);
      add_event(scope, kStartOfLife);
      return slot + (kind == RecordKind::kTied ? 2 : 1);
    }
    case RecordKind::kEvent:
      add_event(guid, slot[1].head);
      return slot + 2;
    case RecordKind::kLink:
      writer.AddLink(static_cast<RelationshipType>(slot[1].head), guid, slot->value, slot[1].value);
      return slot + 2;
    case RecordKind::kProperty: {
      const PropertyText text = TextOf(slot);
      const Guid key = slot->value != 0 ? slot->value : writer.AddLabel(text.key);
      const Guid value = writer.AddLabel(text.value);
      writer.AddLink(RelationshipType::kLabel, guid, value, key);
      return slot + 2 + SlotsFor(text.key.size() + text.value.size());
    }
    case RecordKind::kDeclare:
      writer.AddEntity(guid);
      break;
  }
  return slot + 1;
}

inline void RecordEncoder::EncodeRun(Buffer& buffer, MessageWriter& writer,
                                     const std::uint8_t* end) const {
  const Slot* slot = buffer.sent;
  const Slot* const last = buffer.marked;
  // Copies, which the compiler need not read again after each byte that is written.
  Author author = *buffer.author;
  Guid next_scope = buffer.next_guid;
  do {
    slot = EncodeRecord(slot, author, next_scope, writer);
  } while (slot != last && WireSizeOf(slot) <= static_cast<std::size_t>(end - writer.position()));
  buffer.sent = slot;
  buffer.next_guid = next_scope;
  *buffer.author = author;
}

[[gnu::flatten]] void RecordEncoder::Encode(Buffer& buffer, Outbox& outbox) {
  const std::span<std::uint8_t> room = outbox.OpenMessages(WireSizeOf(buffer.sent));
  guids_.Ensure(room.size() / kEntitySize, guid_source_);
  const auto encode = [&](ByteOrder order, TimelineForm form) {
    MessageWriter writer(room.data(), guids_.next, order, form);
    EncodeRun(buffer, writer, room.data() + room.size());
    guids_.next = writer.next_guid();
    outbox.CloseMessages(static_cast<std::size_t>(writer.position() - room.data()));
  };
  // With constants, the compiler makes a loop for the usual case that tests neither.
  const bool usual = order_ == kNativeOrder && form_ == TimelineForm::kCurrent;
  usual ? encode(kNativeOrder, TimelineForm::kCurrent) : encode(order_, form_);
}

}  // namespace pipecheck::target
