// Holds items back for a fixed time, and gives them out in batches.
#pragma once

#include <cstdint>
#include <list>
#include <span>
#include <utility>
#include <vector>

namespace pipecheck::recording {

// An item's time is rounded up to a multiple of this.
inline constexpr std::uint64_t kDelayStep = 128;

constexpr std::uint64_t NextDelayStep(std::uint64_t clock) {
  return (clock + kDelayStep - 1) / kDelayStep * kDelayStep;
}

template <typename T>
class DelayQueue {
 public:
  explicit DelayQueue(std::uint64_t delay) : delay_(delay) {}

  bool empty() const { return batches_.empty(); }

  // `clock` never goes back.
  void Add(const T& item, std::uint64_t clock) {
    const std::uint64_t due = NextDelayStep(clock + delay_);
    if (batches_.empty() || batches_.back().due != due) BeginBatch(due);
    batches_.back().items.push_back(item);
  }

  // Calls `use` with a span of the items of each step, oldest first. It may not add to this queue.
  void TakeDue(std::uint64_t clock, auto use) {
    for (; !batches_.empty() && batches_.front().due <= clock; batches_.pop_front()) {
      use(std::span<const T>(batches_.front().items));
      spare_ = std::move(batches_.front().items);
    }
  }

 private:
  struct Batch {
    std::uint64_t due;
    std::vector<T> items;
  };

  void BeginBatch(std::uint64_t due) {
    std::vector<T> items = std::exchange(spare_, {});
    items.clear();
    // Batches differ little in size.
    if (!batches_.empty() && items.capacity() == 0)
      items.reserve(batches_.back().items.size() * 9 / 8);
    batches_.push_back({due, std::move(items)});
  }

  std::uint64_t delay_;
  std::list<Batch> batches_;  // An empty deque would allocate.
  std::vector<T> spare_;      // Only its memory is used.
};

}  // namespace pipecheck::recording
