// The buffers that recording threads fill and the sender empties.
//
//   free --Reserve--> open --Commit--> committed --Release--> free
//
//   | sent | published, not yet sent | being written | unused |
//
// The sender reads the published part of an open buffer too, so a thread that falls idle holds
// nothing back, and a writer needs no lock until its buffer is full.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "pipecheck/target/options.h"

namespace pipecheck::target {

// Each activation of the timeline has its own epoch, and what was written in one is never sent in
// another. No two in a process are the same, even of different profilers. Epoch 0 means off.
using Epoch = std::uint64_t;

struct alignas(64) Buffer {
  std::atomic<std::uint8_t*> published = nullptr;  // The writer stores it after each whole record.
  Bytes bytes;
  // The rest belongs to the pool.
  const std::uint8_t* sent = nullptr;
  const std::uint8_t* taken = nullptr;
  Epoch epoch = 0;
  bool committed = false;
  bool spent = false;
};

// Safe from many writers and one sender. Buffers are allocated when first needed.
class BufferPool {
 public:
  BufferPool(std::size_t buffer_size, std::size_t count) : size_(buffer_size), limit_(count) {}

  const std::atomic<Epoch>& epoch() const { return epoch_; }
  // Writers that wait in another epoch give up.
  void SetEpoch(Epoch epoch);

  // Each writer raises the limit by one, so that idle writers can't hold all the buffers.
  void AddWriter();
  void RemoveWriter();

  // Null if none is free and the policy is to drop, or if `epoch` is over.
  // For a record of more than the usual size, the buffer is made for it, and counts as several.
  // Throws std::bad_alloc.
  Buffer* Reserve(Epoch epoch, WhenFull policy, std::size_t size);
  // The writer has finished with it. True if so many are in use that the sender should not wait for
  // its next flush. Waking it for each buffer would cost a writer more than filling that did.
  bool Commit(Buffer* buffer);

  // What was published in `epoch` since the last call, each writer's in order. What other epochs
  // left is skipped. The views are valid until Release. Without that, the next call gives them
  // again.
  const std::vector<ByteView>& Take(Epoch epoch);
  // Frees the committed buffers that Take has emptied.
  void Release();

  std::mutex& mutex() { return mutex_; }
  // In a child of fork, where no writer is left.
  void ResetInChild();

 private:
  void NoteRoom();
  std::size_t WeightOf(const Buffer& buffer) const { return buffer.bytes.size() / size_; }

  const std::size_t size_;
  std::atomic<Epoch> epoch_ = 0;
  std::atomic<bool> exhausted_ = false;  // Lets a writer drop without taking the lock.

  alignas(64) std::mutex mutex_;
  std::condition_variable room_;
  std::size_t limit_;
  std::size_t used_ = 0;  // The weight of those in use.
  std::vector<std::unique_ptr<Buffer>> free_;
  std::vector<std::unique_ptr<Buffer>> in_use_;  // In the order of their reservation.
  std::vector<ByteView> taken_;                  // Only the sender touches it.
};

}  // namespace pipecheck::target
