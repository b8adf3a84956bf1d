#include "reference/target/fork_watch.h"

#include <pthread.h>

#include <mutex>
#include <new>

namespace pipecheck::target {
namespace {

// None of these has a constructor or destructor to run, so they work at any stage of a program.
constinit std::mutex watchers_mutex;
constinit ForkWatcher* first_watcher = nullptr;

}  // namespace

void ForkWatcher::TellAll(void (ForkWatcher::*call)()) {
  for (ForkWatcher* each = first_watcher; each != nullptr; each = each->next_) (each->*call)();
}

void ForkWatcher::Watch() {
  // The C library forgets the handlers when this copy of the library is unloaded.
  [[maybe_unused]] static const bool kRegistered = [] {
    const auto before = [] {
      watchers_mutex.lock();
      TellAll(&ForkWatcher::BeforeFork);
    };
    const auto in_parent = [] {
      TellAll(&ForkWatcher::InParent);
      watchers_mutex.unlock();
    };
    const auto in_child = [] {
      TellAll(&ForkWatcher::InChild);
      watchers_mutex.unlock();
    };
    if (pthread_atfork(before, in_parent, in_child) != 0) throw std::bad_alloc();
    return true;
  }();
  const std::lock_guard lock(watchers_mutex);
  next_ = first_watcher;
  first_watcher = this;
}

void ForkWatcher::StopWatching() {
  const std::lock_guard lock(watchers_mutex);
  ForkWatcher** link = &first_watcher;
  while (*link != nullptr && *link != this) link = &(*link)->next_;
  if (*link != nullptr) *link = next_;
}

}  // namespace pipecheck::target
