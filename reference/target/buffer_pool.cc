#include "reference/target/buffer_pool.h"

#include <algorithm>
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

Buffer* BufferPool::Reserve(Epoch epoch, WhenFull policy, std::size_t size) {
  if (policy == WhenFull::kDrop && exhausted_.load(std::memory_order_relaxed)) return nullptr;
  std::unique_lock lock(mutex_);
  if (policy == WhenFull::kBlock) room_.wait(lock, [&] { return !exhausted_ || epoch_ != epoch; });
  if (exhausted_ || epoch_ != epoch) return nullptr;

  if (free_.empty() || size > size_) {
    // With room for every buffer in both lists, Release never allocates.
    const std::size_t all = free_.size() + in_use_.size() + 1;
    if (free_.capacity() < all) free_.reserve(2 * all);
    if (in_use_.capacity() < all) in_use_.reserve(2 * all);
    auto fresh = std::make_unique<Buffer>();
    fresh->bytes.resize(std::max(size, size_));
    free_.push_back(std::move(fresh));
  }
  Buffer& buffer = *in_use_.emplace_back(std::move(free_.back()));
  free_.pop_back();
  used_ += WeightOf(buffer);
  exhausted_ = used_ >= limit_;

  buffer.sent = buffer.taken = buffer.published = buffer.bytes.data();
  buffer.epoch = epoch;
  buffer.committed = buffer.spent = false;
  return &buffer;
}

bool BufferPool::Commit(Buffer* buffer) {
  const std::lock_guard lock(mutex_);
  buffer->committed = true;
  return 8 * used_ >= limit_;
}

const std::vector<ByteView>& BufferPool::Take(Epoch epoch) {
  const std::lock_guard lock(mutex_);
  taken_.clear();
  if (epoch != 0) taken_.reserve(in_use_.capacity());
  for (const auto& buffer : in_use_) {
    const std::uint8_t* const end = buffer->published.load(std::memory_order_acquire);
    if (buffer->epoch == epoch && buffer->sent != end) taken_.emplace_back(buffer->sent, end);
    buffer->taken = end;
    buffer->spent = buffer->committed;
  }
  return taken_;
}

void BufferPool::Release() {
  const std::lock_guard lock(mutex_);
  for (auto& buffer : in_use_) {
    buffer->sent = buffer->taken;
    if (!buffer->spent) continue;
    used_ -= WeightOf(*buffer);
    if (buffer->bytes.size() == size_) free_.push_back(std::move(buffer));
    buffer.reset();
  }
  std::erase(in_use_, nullptr);
  NoteRoom();
}

void BufferPool::ResetInChild() {
  std::construct_at(&room_);
  epoch_ = 0;
  in_use_.clear();
  used_ = 0;
  NoteRoom();
}

void BufferPool::NoteRoom() {
  exhausted_ = used_ >= limit_;
  room_.notify_all();
}

}  // namespace pipecheck::target
