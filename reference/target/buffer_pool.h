// The buffers that recording threads fill and the sender empties.
//
//   free --Reserve--> open --Commit--> committed --Next--> free
//
//   | sent | marked | published | being written | unused |
//
// The sender reads the published part of an open buffer too, so a thread that falls idle holds
// nothing back, and a writer needs no lock until its buffer is full.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "pipecheck/target/options.h"
#include "pipecheck/target/timeline.h"
#include "reference/target/record.h"

namespace pipecheck::target {

// Each activation of the timeline has its own epoch, and what was written in one is never sent in
// another. No two in a process are the same, even of different profilers. Epoch 0 means off.
using Epoch = std::uint64_t;

// A recording thread, as the sender knows it. It lasts as long as any of its buffers.
struct Author {
  std::uint32_t thread = 0;
  // The last times sent: one that the library read, and one that the program gave.
  TimePoint last_read{};
  TimePoint last_given{};
};

struct Buffer {
  // For the sender.
  const Slot* sent = nullptr;
  const Slot* marked = nullptr;
  Guid next_guid = 0;  // That of the first scope to begin after `sent`.
  std::shared_ptr<Author> author{};
  // The rest belongs to the pool.
  std::vector<Slot> slots{};
  Epoch epoch = 0;
  const pipecheck_lane* writer = nullptr;  // Until it is committed,
  const Slot* filled = nullptr;            // and from then on.
};

// Safe from many writers and one sender. Buffers are allocated when first needed.
class BufferPool {
 public:
  BufferPool(Gate& gate, std::size_t slots, std::size_t count)
      : gate_(gate), size_(slots), limit_(count) {}

  Epoch epoch() const { return __atomic_load_n(&gate_.word, __ATOMIC_ACQUIRE); }
  // Writers that wait in another epoch give up.
  void SetEpoch(Epoch epoch);

  // Each writer raises the limit by one, so that idle writers can't hold all the buffers.
  void AddWriter();
  void RemoveWriter();

  // Points the lane at a buffer. Null if none is free and the policy is to drop, or if `epoch` is
  // over. For a record of more than the usual size, the buffer is made for it, and counts as
  // several. Throws std::bad_alloc.
  Buffer* Reserve(pipecheck_lane& lane, const std::shared_ptr<Author>& author, Epoch epoch,
                  WhenFull policy, std::size_t slots);
  // Takes it from the lane. True if so many are in use that the sender should not wait for its next
  // flush. Waking it for each buffer would cost a writer more than filling that did.
  bool Commit(pipecheck_lane& lane, Buffer& buffer);

  // Marks all that is published now.
  void Mark();
  // The oldest buffer of `epoch` with marked slots that are not sent, or null. So each writer's
  // come in order. It skips what other epochs left, and frees the buffers that are done with.
  Buffer* Next(Epoch epoch);

  std::mutex& mutex() { return mutex_; }
  // In a child of fork, where no writer is left.
  void ResetInChild();

 private:
  void NoteRoom();
  std::size_t WeightOf(const Buffer& buffer) const { return buffer.slots.size() / size_; }

  Gate& gate_;
  const std::size_t size_;
  std::atomic<bool> exhausted_ = false;  // Lets a writer drop without taking the lock.

  alignas(64) std::mutex mutex_;
  std::condition_variable room_;
  std::size_t limit_;
  std::size_t used_ = 0;  // The weight of those in use.
  std::list<Buffer> free_;
  std::list<Buffer> in_use_;  // In the order of their reservation.
  // The buffers that were there at the mark, and that Next has not passed.
  std::list<Buffer>::iterator next_;
  std::size_t ahead_ = 0;
};

}  // namespace pipecheck::target
