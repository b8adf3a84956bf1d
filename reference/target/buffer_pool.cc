#include "reference/target/buffer_pool.h"

#include <utility>

namespace pipecheck::target {

void BufferPool::SetEpoch(Epoch epoch) {
  const std::lock_guard lock(mutex_);
  epoch_ = epoch;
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

Buffer* BufferPool::Reserve(Epoch epoch, WhenFull policy) {
  if (policy == WhenFull::kDrop && exhausted_.load(std::memory_order_relaxed)) return nullptr;
  std::unique_lock lock(mutex_);
  if (policy == WhenFull::kBlock) room_.wait(lock, [&] { return !exhausted_ || epoch_ != epoch; });
  if (exhausted_ || epoch_ != epoch) return nullptr;

  if (free_.empty()) free_.emplace_back(std::make_unique<Buffer>())->bytes.resize(size_);
  Buffer& buffer = *in_use_.emplace_back(std::move(free_.back()));
  free_.pop_back();
  exhausted_ = in_use_.size() >= limit_;

  buffer.sent = buffer.published = buffer.bytes.data();
  buffer.epoch = epoch;
  buffer.committed = buffer.spent = false;
  return &buffer;
}

bool BufferPool::Commit(Buffer* buffer) {
  const std::lock_guard lock(mutex_);
  buffer->committed = true;
  return 8 * in_use_.size() >= limit_;
}

const std::vector<ByteView>& BufferPool::Take(Epoch epoch) {
  const std::lock_guard lock(mutex_);
  taken_.clear();
  for (const auto& buffer : in_use_) {
    const std::uint8_t* const end = buffer->published.load(std::memory_order_acquire);
    if (buffer->epoch == epoch && buffer->sent != end) taken_.emplace_back(buffer->sent, end);
    buffer->sent = end;
    buffer->spent = buffer->committed;
  }
  return taken_;
}

void BufferPool::Release() {
  const std::lock_guard lock(mutex_);
  for (auto& buffer : in_use_) {
    if (buffer->spent) free_.push_back(std::move(buffer));
  }
  std::erase(in_use_, nullptr);
  NoteRoom();
}

void BufferPool::NoteRoom() {
  exhausted_ = in_use_.size() >= limit_;
  room_.notify_all();
}

}  // namespace pipecheck::target
