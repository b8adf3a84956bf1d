// What the C API's pointers point to.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>

#include "pipecheck/target/profiler.h"
#include "reference/target/recorder.h"

namespace pipecheck::target_c {

// Owns handles of one kind. It has no lock, which a fork could find held.
template <typename Handle>
class Handles {
 public:
  struct Node {
    Handle handle{};
    Node* next = nullptr;
  };

  Handles() = default;
  Handles(const Handles&) = delete;
  Handles& operator=(const Handles&) = delete;
  ~Handles() {
    for (Node* node = first_; node != nullptr;) delete std::exchange(node, node->next);
  }

  Handle* Keep(std::unique_ptr<Node> node) {
    while (!first_.compare_exchange_weak(node->next, node.get())) {
    }
    return &node.release()->handle;
  }

 private:
  std::atomic<Node*> first_ = nullptr;
};

}  // namespace pipecheck::target_c

// NOLINTBEGIN(readability-identifier-naming): these are C's names.
struct pipecheck_device : pipecheck::target::Device {};
struct pipecheck_set : pipecheck::target::CounterSet {};
struct pipecheck_counter : pipecheck::target::Counter {};
struct pipecheck_clock : pipecheck::target::DeviceClock {};

struct pipecheck_profiler {
  explicit pipecheck_profiler(pipecheck::Profiler& of)
      : epoch(&pipecheck::target::Recorder::Of(of.timeline()).word), profiler(of) {}

  const std::uint64_t* const epoch;  // pipecheck/c/inline.h expects it first.
  pipecheck::Profiler& profiler;
  pipecheck::target::Timeline& timeline = profiler.timeline();

  pipecheck::target_c::Handles<pipecheck_device> devices;
  pipecheck::target_c::Handles<pipecheck_set> sets;
  pipecheck::target_c::Handles<pipecheck_counter> counters;
  pipecheck::target_c::Handles<pipecheck_clock> clocks;

  // Null if it stands for a profiler of C++. The profiler goes first, as its last callbacks may use
  // any of the above.
  std::unique_ptr<pipecheck::Clock> own_clock;
  std::unique_ptr<pipecheck::Profiler> own_profiler;
};
// NOLINTEND(readability-identifier-naming)
