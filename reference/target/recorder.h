// The timeline: the structure, and each thread's records on their way to the sender.
//
// No reference dangles, even if the stream is cut anywhere. The structure is sent before the
// records taken with it, a thread's records keep their order, and a record declares again any scope
// of another thread that it mentions.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "pipecheck/target/options.h"
#include "pipecheck/target/timeline.h"
#include "reference/target/buffer_pool.h"
#include "reference/target/lane.h"
#include "reference/target/message_writer.h"
#include "reference/target/outbox.h"
#include "reference/target/record_encoder.h"
#include "reference/target/structure.h"

namespace pipecheck::target {

// Collect stops after about this many bytes. Records are several times smaller than their messages,
// so a backlog waits in the buffers, and replies and captures pass it.
inline constexpr std::size_t kCollectSize = std::size_t{128} << 10;

class Recorder : public Gate {
 public:
  // Takes settled options. A recording thread calls `wake_sender` when buffers pile up.
  Recorder(const ProfilerOptions& options, std::function<void()> wake_sender);

  static Recorder& Of(Gate& gate) { return static_cast<Recorder&>(gate); }
  static Recorder& Of(Timeline& timeline) { return Of(*timeline.gate_); }

  // For the program, from any thread. A time of nothing means now.
  Structure& structure() { return structure_; }
  TimePoint Now() const { return clock_.Now(); }
  std::uint64_t dropped() const { return dropped_; }
  void CountDrop() { ++dropped_; }
  void WakeSender() const { wake_sender_(); }

  // Its label. If memory has run out, that is 0, and a drop is counted.
  Guid FindType(std::string_view text);
  EntityRef Begin(std::string_view type, const EntityRef& execution_of, const EntityRef& parent,
                  std::optional<TimePoint> time, Track track);
  EntityRef Begin(Guid type, const EntityRef& execution_of, const EntityRef& parent,
                  std::optional<TimePoint> time, Track track);
  bool Record(const EntityRef& entity, Guid event_class, std::optional<TimePoint> time);
  // At least one of the two is a scope.
  void LinkScopes(const EntityRef& head, const EntityRef& tail, LinkKind kind);
  // These two throw std::bad_alloc.
  void AddProperty(const EntityRef& entity, std::string_view key, std::string_view value);
  void Link(const EntityRef& head, const EntityRef& tail, LinkKind kind);

  // For the session, one call at a time.
  const WireClock& clock() const { return encoder_.clock(); }
  Guid NewGuid() { return ++last_guid_; }
  bool active() const { return pool_.epoch() != 0; }
  // Sends the structure and starts a new epoch. It must not be draining.
  void Activate(Outbox& outbox);
  // Sends some of what was recorded. Once it is no longer behind, all is sent that there was at the
  // first of those calls. False if structure was lost, so the stream can't go on. If it throws
  // std::bad_alloc, the rest is kept for its next call.
  bool Collect(Outbox& outbox);
  bool behind() const { return unsent_ != nullptr; }
  // Ends the epoch. It is then draining, until Collect has sent the rest.
  void Deactivate();
  bool draining() const { return draining_; }
  // Deactivates, and throws away what was not collected.
  void Abandon();

  // Around a fork.
  void Lock();
  void Unlock();
  void ResetInChild();

 private:
  // Whether a record can be about this entity. If its declaration was dropped, so is the record.
  bool Admit(const EntityRef& entity, Epoch epoch);
  // Its GUID, or 0 if the host is not told of it. Another thread's scope takes a slot.
  static Guid Mention(const EntityRef& entity, const Lane& lane, Slot*& slot);
  Stamp MakeStamp(std::optional<TimePoint> time) const;

  // Fills at most that many slots with `write(slot, lane)`, or counts a drop.
  template <typename Write>
  bool Append(Epoch epoch, std::size_t slots, Write write);
  // The calling thread's lane, with a new buffer if need be. Null if the record is dropped.
  [[gnu::noinline]] Lane* MakeRoom(Epoch epoch, std::size_t slots);
  bool RollOver(Lane& lane, Epoch epoch, std::size_t slots);
  // From the calling thread's own table, or else from `add(text)`, which may give 0.
  template <typename Add>
  static Guid LookUp(Lane& lane, std::string_view text, Add add);

  const Clock& clock_;
  const bool of_machine_;
  std::atomic<bool> reads_processor_ = false;  // It changes only between epochs.
  const WhenFull when_full_;
  const std::size_t buffer_slots_;
  const std::function<void()> wake_sender_;
  BufferPool pool_;
  Lanes lanes_{pool_};

  alignas(64) std::atomic<std::uint64_t> dropped_ = 0;
  std::atomic<Guid> last_guid_ = 0;
  Structure structure_;
  RecordEncoder encoder_;
  Epoch last_epoch_ = 0;
  Buffer* unsent_ = nullptr;
  bool draining_ = false;
};

}  // namespace pipecheck::target
