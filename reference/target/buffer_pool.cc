#include "reference/target/buffer_pool.h"

#include <algorithm>

#include "reference/target/cancellation.h"

namespace pipecheck::target {

void BufferPool::SetEpoch(Epoch epoch) {
  const std::lock_guard lock(mutex_);
  __atomic_store_n(&gate_.word, epoch, __ATOMIC_SEQ_CST);
  room_.notify_all();
}

void BufferPool::AddWriter() {
  const std::lock_guard lock(mutex_);
  ++limit_;
  NoteRoom();
}

void BufferPool::RemoveWriter() {
  const std::lock_guard lock(mutex_);
  --limit_;
  NoteRoom();
}

Buffer* BufferPool::Reserve(pipecheck_lane& lane, const std::shared_ptr<Author>& author,
                            Epoch epoch, WhenFull policy, std::size_t slots) {
  if (policy == WhenFull::kDrop && exhausted_.load(std::memory_order_relaxed)) return nullptr;
  std::unique_lock lock(mutex_);
  if (policy == WhenFull::kBlock && exhausted_) {
    const NoCancel no_cancel;
    room_.wait(lock, [&] { return !exhausted_ || this->epoch() != epoch; });
  }
  if (exhausted_ || this->epoch() != epoch) return nullptr;

  if (free_.empty() || slots > size_)
    free_.push_front({.slots = std::vector<Slot>(std::max(slots, size_))});
  in_use_.splice(in_use_.end(), free_, free_.begin());
  Buffer& buffer = in_use_.back();
  used_ += WeightOf(buffer);
  if (used_ >= limit_) exhausted_ = true;

  buffer.sent = buffer.marked = lane.position = buffer.slots.data();
  lane.end = lane.position + buffer.slots.size();
  buffer.next_guid = lane.next_guid;
  buffer.author = author;
  buffer.epoch = epoch;
  buffer.writer = &lane;
  return &buffer;
}

bool BufferPool::Commit(pipecheck_lane& lane, Buffer& buffer) {
  const std::lock_guard lock(mutex_);
  buffer.writer = nullptr;
  buffer.filled = lane.position;
  lane.position = lane.end = nullptr;
  return 8 * used_ >= limit_;
}

void BufferPool::Mark() {
  const std::lock_guard lock(mutex_);
  for (Buffer& buffer : in_use_) {
    buffer.marked = buffer.writer != nullptr
                        ? __atomic_load_n(&buffer.writer->position, __ATOMIC_ACQUIRE)
                        : buffer.filled;
  }
  next_ = in_use_.begin();
  ahead_ = in_use_.size();
}

Buffer* BufferPool::Next(Epoch epoch) {
  const std::lock_guard lock(mutex_);
  for (; ahead_ != 0; --ahead_) {
    if (next_->epoch != epoch) next_->sent = next_->marked;
    if (next_->sent != next_->marked) return &*next_;
    const auto buffer = next_++;
    if (buffer->writer != nullptr || buffer->sent != buffer->filled) continue;
    used_ -= WeightOf(*buffer);
    buffer->author.reset();
    if (buffer->slots.size() == size_) {
      free_.splice(free_.begin(), in_use_, buffer);
    } else {
      in_use_.erase(buffer);
    }
    NoteRoom();
  }
  return nullptr;
}

void BufferPool::ResetInChild() {
  std::construct_at(&room_);
  gate_.word = 0;
  in_use_.clear();
  used_ = ahead_ = 0;
  NoteRoom();
}

void BufferPool::NoteRoom() {
  exhausted_ = used_ >= limit_;
  room_.notify_all();
}

}  // namespace pipecheck::target
