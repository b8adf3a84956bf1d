// A source of counter values that has its own ids and its own timestamps, such as a device's
// firmware.
#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

#include "pipecheck/target/counter.h"
#include "pipecheck/transport/clock.h"

namespace PIPECHECK_TARGET {

// Each backend numbers its counters as it likes.
using BackendCounterId = std::uint32_t;

struct BackendCounter {
  BackendCounterId id = 0;  // Core n of a multi-core counter is id + n.
  CounterSpec spec{};
};

struct BackendValue {
  BackendCounterId id = 0;
  std::uint64_t value = 0;  // For a delta counter, the change since its last report.
};

struct BackendSample {
  TimePoint time{};
  std::vector<BackendValue> values{};
};

// Both calls come on the capture thread, with no lock held. An exception becomes an Error.
class Backend {
 public:
  virtual ~Backend() = default;

  // Which of its counters the host now wants, and how often. No ids means stop.
  virtual void OnSelection(std::chrono::microseconds period,
                           const std::vector<BackendCounterId>& ids) = 0;

  // Once a period while any is selected: the samples taken since the last call, oldest first.
  // Values of counters that aren't selected are ignored.
  virtual std::vector<BackendSample> Collect() = 0;
};

}  // namespace PIPECHECK_TARGET
