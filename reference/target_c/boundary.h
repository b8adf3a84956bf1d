// What every C function shares: the handles, and turning exceptions into error codes.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <exception>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

// The API is all that is exported. A copy that is linked into a plugin never calls another copy's.
#ifdef PIPECHECK_SHARED
#pragma GCC visibility push(default)
#else
#pragma GCC visibility push(protected)
#endif
#include "pipecheck/c/target.h"
#pragma GCC visibility pop

#include "pipecheck/target/profiler.h"
#include "reference/target/counter_registry.h"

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

struct pipecheck_profiler {
  explicit pipecheck_profiler(pipecheck::ProfilerOptions options) : profiler(std::move(options)) {
    if (end_of_life.guid() == 0) throw std::bad_alloc();
  }

  pipecheck::Profiler profiler;
  pipecheck::target::Timeline& timeline = profiler.timeline();
  const pipecheck::target::EventClassRef end_of_life = timeline.AddEventClass("end_of_life");

  pipecheck::target_c::Handles<pipecheck_device> devices;
  pipecheck::target_c::Handles<pipecheck_set> sets;
  pipecheck::target_c::Handles<pipecheck_counter> counters;
};
// NOLINTEND(readability-identifier-naming)

namespace pipecheck::target_c {

// Keeps the message for pipecheck_last_error, and gives `status`.
pipecheck_status Fail(pipecheck_status status, const char* message) noexcept;

template <typename Call>
pipecheck_status Guard(Call call) {
  try {
    return call();
  } catch (const std::invalid_argument& error) {
    return Fail(PIPECHECK_INVALID_ARGUMENT, error.what());
  } catch (const std::exception& error) {
    return Fail(PIPECHECK_NO_RESOURCES, error.what());
  }
}

template <typename T>
T& Need(T* pointer, const char* name) {
  if (pointer == nullptr) throw std::invalid_argument(std::string(name) + " is NULL");
  return *pointer;
}

// The C++ twin of a C enum whose values go from 0 to `last`.
template <typename Twin>
Twin ToTwin(unsigned value, Twin last, const char* name) {
  if (value > static_cast<unsigned>(last)) {
    std::array<char, 64> text{};  // std::to_string would export its table from a plugin.
    std::snprintf(text.data(), text.size(), "%s can't be %u", name, value);
    throw std::invalid_argument(text.data());
  }
  return static_cast<Twin>(value);
}

// A struct of the caller's size as one of ours. Fields that the caller does not know are zero.
template <typename Struct>
Struct Widen(const Struct& given, std::size_t size, const char* name) {
  Struct ours{};
  const auto* const bytes = reinterpret_cast<const unsigned char*>(&given);
  const std::size_t known = std::min(size, sizeof ours);
  if (std::any_of(bytes + known, bytes + size, [](unsigned char byte) { return byte != 0; }))
    throw std::invalid_argument(std::string(name) +
                                " sets a field that this library is too old to know");
  std::memcpy(&ours, bytes, known);
  return ours;
}

inline const char* Text(const char* text) { return text != nullptr ? text : ""; }

}  // namespace pipecheck::target_c
