// Waiting on a condition with the project's timeouts.
#pragma once

#include <condition_variable>
#include <mutex>

#include "pipecheck/transport/clock.h"

namespace pipecheck::hosting {

// False on a timeout. Duration::max(), which would overflow in wait_for, waits for ever.
template <typename Predicate>
bool Await(std::condition_variable& changed, std::unique_lock<std::mutex>& lock, Duration timeout,
           Predicate holds) {
  return changed.wait_until(lock, DeadlineAfter(std::chrono::steady_clock::now(), timeout), holds);
}

}  // namespace pipecheck::hosting
