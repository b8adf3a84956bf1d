// Calls the program's callbacks for counters: on_selection, and each counter's `read`.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <utility>

#include "pipecheck/target/options.h"
#include "reference/target/selection.h"

namespace pipecheck::target {

// When to read again so that no register wraps unseen, whatever the host's period. That holds up to
// 16 counts a nanosecond, except that no register is read more than once a millisecond.
std::optional<TimePoint> NextReading(const Readings& readings, TimePoint now);

// Safe from many threads, which take turns, so that running totals are set in order.
class CounterReader {
 public:
  CounterReader(const std::function<void()>& on_selection, std::function<void(const Error&)> report)
      : on_selection_(on_selection), report_(std::move(report)) {}

  // `revision` counts the changes of the selections that the readings come from.
  void Read(std::uint64_t revision, std::span<const Readings> readings);

  // In a child of fork, where the thread that was reading is gone.
  void ResetInChild() { std::construct_at(&mutex_); }

 private:
  void Read(const CounterRegistry::Entry& entry);

  const std::function<void()>& on_selection_;
  const std::function<void(const Error&)> report_;
  std::mutex mutex_;
  std::uint64_t told_revision_ = 0;
};

}  // namespace pipecheck::target
