#include "recording/profile/recent_events.h"

#include <algorithm>

namespace pipecheck::recording {

const Event* RecentEvents::Find(Guid guid, std::uint64_t count_then) {
  if (count_then > first_) {
    if (const Event& last = At(count_then - 1); last.guid == guid) return &last;
  }
  for (indexed_ = std::max(indexed_, first_); indexed_ < count_; ++indexed_)
    numbers_.Add(At(indexed_).guid, indexed_);
  const std::uint64_t* const number = numbers_.Find(guid);
  return number != nullptr ? &At(*number) : nullptr;
}

void RecentEvents::Forget(std::uint64_t age, std::uint64_t clock) {
  for (; !events_.empty() && events_.front().clock + age <= clock; events_.pop_front(), ++first_) {
    if (first_ >= indexed_) continue;
    const Guid guid = events_.front().event.guid;
    const std::uint64_t* const number = numbers_.Find(guid);
    if (number != nullptr && *number == first_) numbers_.Erase(guid);
  }
}

}  // namespace pipecheck::recording
