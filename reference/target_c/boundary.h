// What every C function shares: the handles, and turning exceptions into error codes.
#pragma once

#include <deque>
#include <exception>
#include <mutex>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "pipecheck/c/target.h"
#include "pipecheck/target/profiler.h"

// NOLINTBEGIN(readability-identifier-naming): these are C's names.
struct pipecheck_device : pipecheck::target::Device {};
struct pipecheck_set : pipecheck::target::CounterSet {};
struct pipecheck_counter : pipecheck::target::Counter {};

struct pipecheck_profiler {
  explicit pipecheck_profiler(pipecheck::ProfilerOptions options) : profiler(std::move(options)) {}

  pipecheck::Profiler profiler;
  pipecheck::target::Timeline& timeline = profiler.timeline();
  const pipecheck::target::EventClassRef end_of_life = timeline.AddEventClass("end_of_life");

  std::mutex mutex;  // For the handles below.
  std::deque<pipecheck_device> devices;
  std::deque<pipecheck_set> sets;
  std::deque<pipecheck_counter> counters;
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
    throw std::invalid_argument(std::string(name) + " can't be " + std::to_string(value));
  }
  return static_cast<Twin>(value);
}

inline const char* Text(const char* text) { return text != nullptr ? text : ""; }

}  // namespace pipecheck::target_c
