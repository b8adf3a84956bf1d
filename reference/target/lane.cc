#include "reference/target/lane.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <utility>

namespace pipecheck::target {

std::uint64_t UniqueNumber() {
  // The time in nanoseconds keeps copies apart, and the last number the calls of one copy.
  static constinit std::atomic<std::uint64_t> last = 0;
  const auto now = static_cast<std::uint64_t>(SystemClock().Now().time_since_epoch().count());
  std::uint64_t before = last;
  while (!last.compare_exchange_weak(before, std::max(before + 1, now))) {
  }
  return std::max(before + 1, now);
}

Lane& Lanes::Mine() {
  if (Lane* const lane = Recent()) return *lane;
  const auto thread = static_cast<std::uint32_t>(gettid());
  auto author = std::make_shared<Author>(Author{.thread = thread});
  const std::lock_guard lock(mutex_);
  if (lanes_.size() >= next_sweep_) FreeThoseOfEndedThreads();
  const auto [entry, is_new] = lanes_.try_emplace(thread);
  Lane& lane = entry->second;
  if (is_new) {
    lane.author = std::move(author);
    pool_.AddWriter();
  } else {
    TakeOver(lane);  // An ended thread may have had this id.
  }
  cache.recent.at(cache.next++ % cache.recent.size()) = {id_, &lane};
  return lane;
}

// Makes all that the lane's thread did visible to this one.
void Lanes::TakeOver(const Lane& lane) {
  static_cast<void>(lane.used.load(std::memory_order_acquire));
  static_cast<void>(__atomic_load_n(&lane.position, __ATOMIC_ACQUIRE));
}

void Lanes::FreeThoseOfEndedThreads() {
  const int error = errno;  // It is the program's.
  const pid_t process = getpid();
  for (auto entry = lanes_.begin(); entry != lanes_.end();) {
    auto& [thread, lane] = *entry;
    if (syscall(SYS_tgkill, process, thread, 0) == 0 || errno != ESRCH) {
      ++entry;
      continue;
    }
    TakeOver(lane);
    if (lane.buffer != nullptr) pool_.Commit(lane, *lane.buffer);
    pool_.RemoveWriter();
    entry = lanes_.erase(entry);
  }
  errno = error;
  next_sweep_ = 2 * lanes_.size() + 8;
}

void Lanes::ResetInChild() {
  // Other threads were using their labels without a lock, so those can't safely be freed.
  for (auto& [thread, lane] : lanes_) {
    std::construct_at(&lane.labels);
    pool_.RemoveWriter();
  }
  lanes_.clear();
  id_ = UniqueNumber();
}

}  // namespace pipecheck::target
