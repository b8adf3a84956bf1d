// What stands behind a DeviceClock. Ticks are converted in the call, not on the sending thread:
// only then is it known which wrap they belong to, and the result suits every call that takes a
// time.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <utility>

#include "pipecheck/target/device_clock.h"
#include "pipecheck/target/options.h"
#include "reference/target/tick_scale.h"

namespace pipecheck::target {

// One device's. It takes a valid spec, and has no clock or lock of its own.
class DeviceScale {
 public:
  explicit DeviceScale(const ClockSpec& spec);

  void Sync(std::uint64_t ticks, TimePoint time);
  // Nothing before the first pair.
  std::optional<TimePoint> ToTime(std::uint64_t ticks, TimePoint now);

 private:
  // The count without wraps that has these low bits, at most `ahead` past `expected`.
  std::int64_t Unwrap(std::uint64_t ticks, std::int64_t expected, std::uint64_t ahead) const;

  std::uint64_t mask_;
  std::uint64_t shift_ = 0;  // Makes the count start at 0, and go on over a reset.
  TickScale scale_;
};

// A profiler's. Safe from many threads.
class DeviceClocks {
 public:
  DeviceClocks(const Clock& clock, std::function<void(const Error&)> report)
      : clock_(clock), report_(std::move(report)) {}

  // Throws std::bad_alloc.
  DeviceClock Add(const ClockSpec& spec);
  void Sync(DeviceScale& scale, std::uint64_t ticks, std::optional<TimePoint> time);
  TimePoint ToTime(DeviceScale* scale, std::uint64_t ticks);

  std::mutex& mutex() { return mutex_; }

 private:
  const Clock& clock_;
  const std::function<void(const Error&)> report_;
  std::mutex mutex_;
  std::deque<DeviceScale> scales_;
  bool reported_ = false;
};

}  // namespace pipecheck::target
