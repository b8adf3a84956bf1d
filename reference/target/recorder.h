// The timeline writer: the structure, and each thread's records.
//
// No reference dangles, even if the stream is cut anywhere. The structure is sent before the
// records taken with it, a thread's records keep their order, and a record declares again any scope
// of another thread that it mentions.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include "pipecheck/target/options.h"
#include "pipecheck/target/timeline.h"
#include "reference/target/buffer_pool.h"
#include "reference/target/lane.h"
#include "reference/target/message_writer.h"
#include "reference/target/outbox.h"
#include "reference/target/structure.h"
#include "reference/target/wire_clock.h"

namespace pipecheck::target {

class Recorder {
 public:
  // Takes settled options. A recording thread calls `wake_sender` when buffers pile up.
  Recorder(const ProfilerOptions& options, std::function<void()> wake_sender);

  // For the program, from any thread.
  Structure& structure() { return structure_; }
  const std::atomic<Epoch>& epoch() const { return pool_.epoch(); }
  const WireClock& clock() const { return clock_; }
  std::uint64_t dropped() const { return dropped_; }
  void CountDrop() { ++dropped_; }
  void WakeSender() const { wake_sender_(); }

  // 0 if memory has run out.
  Guid FindLabel(std::string_view text);
  EntityRef Begin(Guid type, const EntityRef& execution_of, const EntityRef& parent,
                  TimePoint time);
  bool Record(const EntityRef& entity, Guid event_class, TimePoint time);
  // These two throw std::bad_alloc.
  void AddProperty(const EntityRef& entity, std::string_view key, std::string_view value);
  void Link(const EntityRef& head, const EntityRef& tail, LinkKind kind);

  // For the session, one call at a time.
  Guid NewGuid() { return ++last_guid_; }
  bool active() const { return epoch() != 0; }
  // Sends the structure and starts a new epoch.
  void Activate(Outbox& outbox);
  // Both send what was recorded so far. False if structure was lost, so the stream can't go on.
  // If Collect throws std::bad_alloc, all is kept for its next call.
  bool Collect(Outbox& outbox);
  bool Deactivate(Outbox& outbox);
  // Deactivates, and throws away what was not collected.
  void Abandon();

  // Around a fork.
  void Lock();
  void Unlock();
  void ResetInChild();

 private:
  // Whether the host of `epoch` is told of the entity.
  static bool IsDeclared(const EntityRef& entity, Epoch epoch);
  // The same, for the subject of a record. If its declaration was dropped, so is the record.
  bool Admit(const EntityRef& entity, Epoch epoch);
  static Guid Mention(const EntityRef& entity, const Lane& lane, MessageWriter& writer);

  // Makes one record of at most `size` bytes with `write(writer, lane)`, or counts a drop.
  template <typename Write>
  bool WriteRecord(Epoch epoch, std::size_t size, Write write);
  // The calling thread's lane, with a new buffer if need be. Null if the record is dropped.
  [[gnu::noinline]] Lane* MakeRoom(Epoch epoch, std::size_t size);
  bool RollOver(Lane& lane, Epoch epoch, std::size_t size);
  // From the calling thread's own table, or else from `add(text)`, which may give 0.
  template <typename Add>
  Guid LookUp(std::string_view text, Add add);

  const ByteOrder order_;
  const TimelineForm form_;
  const WhenFull when_full_;
  const std::size_t buffer_size_;
  WireClock clock_;
  const std::function<void()> wake_sender_;
  BufferPool pool_;
  Lanes lanes_{pool_};

  alignas(64) std::atomic<std::uint64_t> dropped_ = 0;
  std::atomic<Guid> last_guid_ = 0;
  Epoch last_epoch_ = 0;
  Structure structure_;
};

}  // namespace pipecheck::target
