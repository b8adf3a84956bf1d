#include "reference/target/recorder.h"

#include <algorithm>
#include <array>
#include <new>
#include <string>
#include <utility>

#include "reference/target/guid_block.h"
#include "reference/target/processor_clock.h"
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

Slot* PutLink(Slot* slot, RelationshipType type, Guid head, Guid tail, Guid attribute) {
  slot[0] = {HeadOf(RecordKind::kLink, head), tail};
  slot[1] = {static_cast<std::uint64_t>(type), attribute};
  return slot + 2;
}

}  // namespace

Recorder::Recorder(const ProfilerOptions& options, std::function<void()> wake_sender)
    : clock_(*options.clock),
      of_machine_(options.clock == &SystemClock()),
      when_full_(options.when_full),
      buffer_slots_(options.buffer_size / sizeof(Slot)),
      wake_sender_(std::move(wake_sender)),
      pool_(*this, buffer_slots_, options.buffer_count),
      structure_(options, last_guid_),
      encoder_(options, structure_.labels(), last_guid_) {}

inline bool Recorder::Admit(const EntityRef& entity, Epoch epoch) {
  if (epoch == 0) return false;
  if (pipecheck_declared(&entity.ref_, epoch) != 0) [[likely]] {
    return true;
  }
  if (entity.ref_.epoch == epoch) ++dropped_;
  return false;
}

inline Guid Recorder::Mention(const EntityRef& entity, const Lane& lane, Slot*& slot) {
  if (pipecheck_is_foreign(&entity.ref_, &lane) != 0)
    *slot++ = {HeadOf(RecordKind::kDeclare, entity.guid()), 0};
  return entity.guid();
}

inline Stamp Recorder::MakeStamp(std::optional<TimePoint> time) const {
  if (time) return {TimeSource::kProgram, ToTimestamp(*time)};
  if (reads_processor_.load(std::memory_order_relaxed))
    return {TimeSource::kProcessor, ReadTicksInOrder()};
  if (of_machine_) return {TimeSource::kRaw, ToTimestamp(RawNow())};
  return {TimeSource::kProgram, ToTimestamp(clock_.Now())};
}

template <typename Write>
bool Recorder::Append(Epoch epoch, std::size_t slots, Write write) {
  Lane* lane = lanes_.Recent();
  if (lane == nullptr || !lane->HasRoom(epoch, slots)) [[unlikely]] {
    lane = MakeRoom(epoch, slots);
    if (lane == nullptr) return false;
  }
  Slot* slot = lane->position;
  write(slot, *lane);
  pipecheck_publish(lane, slot);
  return true;
}

Lane* Recorder::MakeRoom(Epoch epoch, std::size_t slots) {
  Lane* lane = nullptr;
  bool fits = false;
  try {
    lane = &lanes_.Mine();
    fits = lane->HasRoom(epoch, slots) || RollOver(*lane, epoch, slots);
  } catch (const std::bad_alloc&) {
    // It is dropped like any other for which there is no room.
  }
  if (lane != nullptr) lane->Leave();
  if (!fits && pool_.epoch() == epoch) ++dropped_;
  return fits ? lane : nullptr;
}

bool Recorder::RollOver(Lane& lane, Epoch epoch, std::size_t slots) {
  if (lane.buffer != nullptr) {
    lane.epoch = 0;
    if (pool_.Commit(lane, *std::exchange(lane.buffer, nullptr))) wake_sender_();
  }
  GuidBlock guids{lane.next_guid, lane.guids_end};
  guids.Ensure(buffer_slots_, last_guid_);  // A bigger buffer is all but filled by its one record.
  lane.next_guid = guids.next;
  lane.guids_end = guids.end;
  lane.buffer = pool_.Reserve(lane, lane.author, epoch, when_full_, slots);
  if (lane.buffer != nullptr) lane.epoch = epoch;
  return lane.buffer != nullptr;
}

template <typename Add>
Guid Recorder::LookUp(Lane& lane, std::string_view text, Add add) {
  const auto found = lane.labels.find(text);
  const Guid guid = found != lane.labels.end() ? found->second : add(text);
  if (found == lane.labels.end() && guid != 0) lane.labels.emplace(text, guid);
  lane.Leave();
  return guid;
}

Guid Recorder::FindType(std::string_view text) try {
  Lane& lane = lanes_.Mine();
  Guid label = pipecheck_label_of_type(&lane, text.data(), text.size());
  if (label == 0) {
    label = LookUp(lane, text, [&](std::string_view type) { return structure_.AddLabel(type); });
    if (pipecheck_known_type* known = pipecheck_place_of_type(&lane, text.data(), text.size())) {
      known->label = label;
      known->size = static_cast<unsigned char>(text.copy(known->text, text.size()));
    }
  }
  lane.Leave();
  return label;
} catch (const std::bad_alloc&) {
  ++dropped_;
  return 0;
}

EntityRef Recorder::Begin(std::string_view type, const EntityRef& execution_of,
                          const EntityRef& parent, std::optional<TimePoint> time, Track track) {
  const Guid label = FindType(type);
  if (label != 0) return Begin(label, execution_of, parent, time, track);
  EntityRef dropped;
  dropped.ref_.epoch = pool_.epoch();
  return dropped;
}

EntityRef Recorder::Begin(Guid type, const EntityRef& execution_of, const EntityRef& parent,
                          std::optional<TimePoint> time, Track track) {
  EntityRef scope;
  const Epoch epoch = scope.ref_.epoch = pool_.epoch();
  if (epoch == 0) return scope;
  constexpr std::size_t kSlots = 2 + 2 + 2;  // Two mentions, the begin and the track.
  Append(epoch, kSlots, [&](Slot*& slot, Lane& lane) {
    const auto tie = [&](const EntityRef& other) {
      return pipecheck_declared(&other.ref_, epoch) != 0 ? Mention(other, lane, slot) : 0;
    };
    const Guid of = tie(execution_of);
    const Guid within = tie(parent);
    const Stamp stamp = MakeStamp(time);
    slot = pipecheck_put_begin(slot, type, of, within, HeadOf(stamp.source), stamp.value);
    scope.ref_.guid = lane.next_guid++;
    scope.ref_.lane = &lane;
    if (track.name_ != 0)
      slot = PutLink(slot, RelationshipType::kLabel, scope.guid(), track.name_, track.key_);
    // The next scopes can take the inline path.
    if (reads_processor_.load(std::memory_order_relaxed)) *pipecheck_cached_lane() = {epoch, &lane};
  });
  return scope;
}

bool Recorder::Record(const EntityRef& entity, Guid event_class, std::optional<TimePoint> time) {
  const Epoch epoch = pool_.epoch();
  if (event_class == 0 || !Admit(entity, epoch)) return false;
  const Stamp stamp = MakeStamp(time);  // Before any wait for room.
  return Append(epoch, 3, [&](Slot*& slot, const Lane& lane) {
    const Guid guid = Mention(entity, lane, slot);
    const RecordKind kind = event_class == kEndOfLife ? RecordKind::kEnd : RecordKind::kEvent;
    *slot++ = {HeadOf(kind, guid, stamp.source), stamp.value};
    if (kind == RecordKind::kEvent) *slot++ = {event_class, 0};
  });
}

void Recorder::AddProperty(const EntityRef& entity, std::string_view key, std::string_view value) {
  if (Structure::Holds(entity)) {
    structure_.AddProperty(entity, structure_.AddLabel(key), structure_.AddLabel(value));
    return;
  }
  const Epoch epoch = pool_.epoch();
  if (!Admit(entity, epoch)) return;
  // A scope's values tend to differ each time, so they go with the record and aren't kept.
  const Guid kept_key =
      LookUp(lanes_.Mine(), key, [&](std::string_view text) { return structure_.AddKey(text); });
  // Both have to fit into one packet.
  std::size_t room = structure_.max_label_size() - kEntitySize - kLinkSize;
  std::array<std::string, 2> spelled;
  const auto spell = [](std::string_view& text, std::size_t most, std::string& storage) {
    text = IsAscii(text) ? text.substr(0, most) : std::string_view(storage = ToAscii(text, most));
  };
  if (kept_key == 0) {
    spell(key, room / 2, spelled[0]);
    room -= LabelSize(key);
  } else {
    key = {};
  }
  spell(value, room, spelled[1]);
  const std::size_t text_slots = SlotsFor(key.size() + value.size());
  Append(epoch, 3 + text_slots, [&](Slot*& slot, const Lane& lane) {
    const Guid guid = Mention(entity, lane, slot);
    *slot++ = {HeadOf(RecordKind::kProperty, guid), kept_key};
    *slot++ = {key.size(), value.size()};
    std::ranges::copy(value, std::ranges::copy(key, reinterpret_cast<char*>(slot)).out);
    slot += text_slots;
  });
}

void Recorder::Link(const EntityRef& head, const EntityRef& tail, LinkKind kind) {
  if (!Structure::Holds(head) || !Structure::Holds(tail)) return LinkScopes(head, tail, kind);
  const auto [type, attribute] = Spell(kind, structure_.labels());
  structure_.AddLink(type, head, tail, attribute);
}

void Recorder::LinkScopes(const EntityRef& head, const EntityRef& tail, LinkKind kind) {
  const Epoch epoch = pool_.epoch();
  if (!Admit(head, epoch) || !Admit(tail, epoch)) return;
  Append(epoch, 4, [&](Slot*& slot, const Lane& lane) {
    const auto [type, attribute] = Spell(kind, structure_.labels());
    const Guid from = Mention(head, lane, slot);
    const Guid to = Mention(tail, lane, slot);
    slot = PutLink(slot, type, from, to, attribute);
  });
}

void Recorder::Activate(Outbox& outbox) {
  Abandon();  // Frees the buffers that were committed since the last epoch.
  // The kernel gives up a counter that proves unsteady, so it is asked each time.
  reads_processor_ = of_machine_ && KernelUsesProcessorCounter();
  encoder_.AdjustClocks(reads_processor_);
  structure_.StartSending(outbox);
  last_epoch_ = UniqueNumber();
  pool_.SetEpoch(last_epoch_);
}

bool Recorder::Collect(Outbox& outbox) {
  if (!behind()) {
    pool_.Mark();
    encoder_.AdjustClocks(reads_processor_);
    unsent_ = pool_.Next(last_epoch_);
  }
  // After the mark, so that the changes hold all the structure that the records refer to.
  const bool whole = structure_.SendChanges(outbox);
  for (const std::size_t limit = outbox.size() + kCollectSize; behind() && outbox.size() < limit;) {
    encoder_.Encode(*unsent_, outbox);
    unsent_ = pool_.Next(last_epoch_);
  }
  if (draining_ && !behind()) {
    structure_.StopSending();
    draining_ = false;
  }
  return whole;
}

void Recorder::Deactivate() {
  pool_.SetEpoch(0);
  unsent_ = nullptr;  // The next Collect marks all there is.
  draining_ = true;
}

void Recorder::Abandon() {
  pool_.SetEpoch(0);
  pool_.Mark();
  unsent_ = pool_.Next(0);
  draining_ = false;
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
  unsent_ = nullptr;
  pool_.ResetInChild();
  lanes_.ResetInChild();
}

}  // namespace pipecheck::target
