#include "reference/target/recorder.h"

#include <string>
#include <utility>

#include "reference/target/wire_clock.h"

namespace pipecheck::target {
namespace {

std::atomic<std::uint64_t> last_recorder_id = 0;
std::atomic<Epoch> last_epoch_of_all = 0;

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
    : id_(++last_recorder_id),
      order_(options.order),
      form_(options.timeline_form),
      when_full_(options.when_full),
      buffer_size_(options.buffer_size - kHeaderSize),
      clock_(*options.clock),
      wake_sender_(std::move(wake_sender)),
      pool_(std::make_shared<BufferPool>(buffer_size_, options.buffer_count)),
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
  Lane* lane = Lane::WithRoom(epoch, size);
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
  Lane* const lane = Lane::Of(pool_, id_);
  if (lane != nullptr && (Lane::WithRoom(epoch, size) == lane || RollOver(*lane, epoch))) {
    return lane;
  }
  if (this->epoch() == epoch) ++dropped_;
  return nullptr;
}

bool Recorder::RollOver(Lane& lane, Epoch epoch) {
  if (lane.buffer != nullptr) {
    lane.epoch = 0;
    if (pool_->Commit(std::exchange(lane.buffer, nullptr))) wake_sender_();
  }
  lane.buffer = pool_->Reserve(epoch, when_full_);
  if (lane.buffer == nullptr) return false;
  lane.epoch = epoch;
  lane.position = lane.buffer->bytes.data();
  lane.end = lane.position + buffer_size_;
  lane.guids.Ensure(buffer_size_ / kEntitySize, last_guid_);
  return true;
}

Guid Recorder::FindLabel(std::string_view text) {
  Lane* const lane = Lane::Of(pool_, id_);
  if (lane == nullptr) return structure_.AddLabel(text);
  const auto found = lane->labels.find(text);
  if (found != lane->labels.end()) return found->second;
  return lane->labels[std::string(text)] = structure_.AddLabel(text);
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
  constexpr std::size_t kSize = kEntitySize + kLinkSize;
  const bool in_record = IsAscii(value) && kSize + LabelSize(value) <= buffer_size_;
  const Guid key_label = FindLabel(key);
  const Guid kept_label = in_record ? 0 : structure_.AddLabel(value);
  WriteRecord(now, kSize + (in_record ? LabelSize(value) : 0),
              [&](MessageWriter& writer, const Lane& lane) {
                const Guid label = in_record ? writer.AddLabel(value) : kept_label;
                writer.AddLink(RelationshipType::kLabel, Mention(entity, lane, writer), label,
                               key_label);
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
  Abandon();  // Frees the buffers of threads that have ended since the last epoch.
  structure_.StartSending(outbox);
  last_epoch_ = ++last_epoch_of_all;
  pool_->SetEpoch(last_epoch_);
}

bool Recorder::Collect(Outbox& outbox) {
  clock_.Adjust();
  // Taken first and sent last, so that the changes hold all the structure that they refer to.
  const auto& records = pool_->Take(last_epoch_);
  const bool whole = structure_.SendChanges(outbox);
  for (const ByteView messages : records) outbox.AddMessages(messages);
  pool_->Release();
  return whole;
}

bool Recorder::Deactivate(Outbox& outbox) {
  pool_->SetEpoch(0);
  const bool whole = Collect(outbox);
  structure_.StopSending();
  return whole;
}

void Recorder::Abandon() {
  pool_->SetEpoch(0);
  pool_->Take(0);
  pool_->Release();
  structure_.StopSending();
}

}  // namespace pipecheck::target
