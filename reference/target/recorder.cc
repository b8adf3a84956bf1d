#include "reference/target/recorder.h"

#include <array>
#include <new>
#include <string>
#include <utility>

#include "reference/target/wire_clock.h"

namespace pipecheck::target {
namespace {

std::pair<RelationshipType, Guid> Spell(LinkKind kind, const Structure::KnownLabels& labels) {
  switch (kind) {
    case LinkKind::kChild:
      return {RelationshipType::kRetention, labels.child};
    case LinkKind::kConnection:
      return {RelationshipType::kRetention, labels.connection};
    case LinkKind::kExecutionOf:
      return {RelationshipType::kRetention, labels.execution_of};
    case LinkKind::kData:
      break;
  }
  return {RelationshipType::kData, 0};
}

}  // namespace

Recorder::Recorder(const ProfilerOptions& options, std::function<void()> wake_sender)
    : order_(options.order),
      form_(options.timeline_form),
      when_full_(options.when_full),
      buffer_size_(options.buffer_size - kHeaderSize),
      clock_(*options.clock),
      wake_sender_(std::move(wake_sender)),
      pool_(buffer_size_, options.buffer_count),
      structure_(options, last_guid_) {}

inline bool Recorder::IsDeclared(const EntityRef& entity, Epoch epoch) {
  return Structure::Holds(entity) || (entity.epoch_ == epoch && entity.guid_ != 0);
}

inline bool Recorder::Admit(const EntityRef& entity, Epoch epoch) {
  if (epoch == 0) return false;
  if (IsDeclared(entity, epoch)) [[likely]] {
    return true;
  }
  if (entity.epoch_ == epoch) ++dropped_;
  return false;
}

inline Guid Recorder::Mention(const EntityRef& entity, const Lane& lane, MessageWriter& writer) {
  if (entity.presence_ == nullptr && entity.lane_ != lane.id) writer.AddEntity(entity.guid_);
  return entity.guid_;
}

template <typename Write>
bool Recorder::WriteRecord(Epoch epoch, std::size_t size, Write write) {
  Lane* lane = Lanes::WithRoom(epoch, size);
  if (lane == nullptr) [[unlikely]] {
    lane = MakeRoom(epoch, size);
    if (lane == nullptr) return false;
  }
  MessageWriter writer(lane->position, lane->guids.next, order_, form_);
  write(writer, *lane);
  lane->position = writer.position();
  lane->guids.next = writer.next_guid();
  lane->buffer->published.store(writer.position(), std::memory_order_release);
  return true;
}

Lane* Recorder::MakeRoom(Epoch epoch, std::size_t size) {
  Lane* lane = nullptr;
  bool fits = false;
  try {
    lane = &lanes_.Mine();
    fits = (lane->epoch == epoch && static_cast<std::size_t>(lane->end - lane->position) >= size) ||
           RollOver(*lane, epoch, size);
  } catch (const std::bad_alloc&) {
    // It is dropped like any other for which there is no room.
  }
  if (lane != nullptr) {
    Lanes::Prefer(*lane);
    lane->Leave();
  }
  if (!fits && this->epoch() == epoch) ++dropped_;
  return fits ? lane : nullptr;
}

bool Recorder::RollOver(Lane& lane, Epoch epoch, std::size_t size) {
  if (lane.buffer != nullptr) {
    lane.epoch = 0;
    lane.end = lane.position;
    if (pool_.Commit(std::exchange(lane.buffer, nullptr))) wake_sender_();
  }
  lane.buffer = pool_.Reserve(epoch, when_full_, size);
  if (lane.buffer == nullptr) return false;
  lane.epoch = epoch;
  lane.position = lane.buffer->bytes.data();
  lane.end = lane.position + lane.buffer->bytes.size();
  lane.guids.Ensure(buffer_size_ / kEntitySize, last_guid_);
  return true;
}

template <typename Add>
Guid Recorder::LookUp(std::string_view text, Add add) {
  Lane& lane = lanes_.Mine();
  const auto found = lane.labels.find(text);
  const Guid guid = found != lane.labels.end() ? found->second : add(text);
  if (found == lane.labels.end() && guid != 0) lane.labels.emplace(text, guid);
  lane.Leave();
  return guid;
}

Guid Recorder::FindLabel(std::string_view text) try {
  return LookUp(text, [&](std::string_view label) { return structure_.AddLabel(label); });
} catch (const std::bad_alloc&) {
  return 0;
}

[[gnu::flatten]] EntityRef Recorder::Begin(Guid type, const EntityRef& execution_of,
                                           const EntityRef& parent, TimePoint time) {
  EntityRef scope;
  scope.epoch_ = epoch();
  if (scope.epoch_ == 0) return scope;
  constexpr std::size_t kSize = 3 * kEntitySize + 3 * kLinkSize + kEventSize;
  WriteRecord(scope.epoch_, kSize, [&](MessageWriter& writer, const Lane& lane) {
    const Structure::KnownLabels& labels = structure_.labels();
    const Guid guid = writer.NewGuid();
    writer.AddEntity(guid);
    if (type != 0) writer.AddLink(RelationshipType::kLabel, guid, type, labels.type);
    if (IsDeclared(parent, scope.epoch_)) {
      writer.AddLink(RelationshipType::kRetention, Mention(parent, lane, writer), guid,
                     labels.child);
    }
    if (IsDeclared(execution_of, scope.epoch_)) {
      writer.AddLink(RelationshipType::kRetention, Mention(execution_of, lane, writer), guid,
                     labels.execution_of);
    }
    writer.AddEvent(guid, kStartOfLife, ToTimestamp(time), lane.thread);
    scope.guid_ = guid;
    scope.lane_ = lane.id;
  });
  return scope;
}

[[gnu::flatten]] bool Recorder::Record(const EntityRef& entity, Guid event_class, TimePoint time) {
  const Epoch now = epoch();
  if (event_class == 0 || !Admit(entity, now)) return false;
  return WriteRecord(now, kEntitySize + kEventSize, [&](MessageWriter& writer, const Lane& lane) {
    writer.AddEvent(Mention(entity, lane, writer), event_class, ToTimestamp(time), lane.thread);
  });
}

void Recorder::AddProperty(const EntityRef& entity, std::string_view key, std::string_view value) {
  if (Structure::Holds(entity)) {
    structure_.AddProperty(entity, structure_.AddLabel(key), structure_.AddLabel(value));
    return;
  }
  const Epoch now = epoch();
  if (!Admit(entity, now)) return;
  // A scope's values tend to differ each time, so they go with the record and aren't kept.
  const Guid kept_key = LookUp(key, [&](std::string_view text) { return structure_.AddKey(text); });
  // Both have to fit into one packet.
  std::size_t room = structure_.max_label_size() - kEntitySize - kLinkSize;
  std::array<std::string, 2> spelled;
  const auto spell = [](std::string_view& text, std::size_t most, std::string& storage) {
    text = IsAscii(text) ? text.substr(0, most) : std::string_view(storage = ToAscii(text, most));
  };
  if (kept_key == 0) {
    spell(key, room / 2, spelled[0]);
    room -= LabelSize(key);
  }
  spell(value, room, spelled[1]);
  WriteRecord(
      now, kEntitySize + kLinkSize + (kept_key == 0 ? LabelSize(key) : 0) + LabelSize(value),
      [&](MessageWriter& writer, const Lane& lane) {
        const Guid key_label = kept_key != 0 ? kept_key : writer.AddLabel(key);
        const Guid label = writer.AddLabel(value);
        writer.AddLink(RelationshipType::kLabel, Mention(entity, lane, writer), label, key_label);
      });
}

void Recorder::Link(const EntityRef& head, const EntityRef& tail, LinkKind kind) {
  const auto spelling = Spell(kind, structure_.labels());
  if (Structure::Holds(head) && Structure::Holds(tail)) {
    structure_.AddLink(spelling.first, head, tail, spelling.second);
    return;
  }
  const Epoch now = epoch();
  if (!Admit(head, now) || !Admit(tail, now)) return;
  WriteRecord(now, 2 * kEntitySize + kLinkSize, [&](MessageWriter& writer, const Lane& lane) {
    const Guid from = Mention(head, lane, writer);
    const Guid to = Mention(tail, lane, writer);
    writer.AddLink(spelling.first, from, to, spelling.second);
  });
}

void Recorder::Activate(Outbox& outbox) {
  clock_.Adjust();
  Abandon();  // Frees the buffers that were committed since the last epoch.
  structure_.StartSending(outbox);
  last_epoch_ = UniqueNumber();
  pool_.SetEpoch(last_epoch_);
}

bool Recorder::Collect(Outbox& outbox) {
  clock_.Adjust();
  // Taken first and sent last, so that the changes hold all the structure that they refer to.
  const auto& records = pool_.Take(last_epoch_);
  const bool whole = structure_.SendChanges(outbox);
  std::size_t size = 0;
  for (const ByteView messages : records) size += kHeaderSize + messages.size();
  outbox.Reserve(size);
  for (const ByteView messages : records) outbox.AddMessages(messages);
  pool_.Release();
  return whole;
}

bool Recorder::Deactivate(Outbox& outbox) {
  pool_.SetEpoch(0);
  const bool whole = Collect(outbox);
  structure_.StopSending();
  return whole;
}

void Recorder::Abandon() {
  pool_.SetEpoch(0);
  pool_.Take(0);
  pool_.Release();
  structure_.StopSending();
}

void Recorder::Lock() {
  structure_.mutex().lock();
  lanes_.mutex().lock();
  pool_.mutex().lock();
}

void Recorder::Unlock() {
  pool_.mutex().unlock();
  lanes_.mutex().unlock();
  structure_.mutex().unlock();
}

void Recorder::ResetInChild() {
  pool_.ResetInChild();
  lanes_.ResetInChild();
}

}  // namespace pipecheck::target
