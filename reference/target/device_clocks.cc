#include "reference/target/device_clocks.h"

#include <algorithm>
#include <chrono>
#include <new>

namespace pipecheck::target {

// A wider clock is taken to wrap at 60 bits, which leaves room for sums.
DeviceScale::DeviceScale(const ClockSpec& spec)
    : mask_(UINT64_MAX >> (spec.bits == 0 || spec.bits > 60 ? 4 : 64 - spec.bits)),
      scale_({.nominal_rate = 1e9 / spec.hz,
              .baseline = std::chrono::milliseconds(100),
              .noise = std::chrono::microseconds(100),
              .drift = 0.06}) {}

void DeviceScale::Sync(std::uint64_t ticks, TimePoint time) {
  if (scale_.empty()) {
    shift_ = -ticks;
    return scale_.Add({0, time});
  }
  if (time <= scale_.latest().time) return;
  const std::int64_t expected = scale_.TicksAt(time);
  ClockPair pair{Unwrap(ticks, expected, mask_ / 2), time};
  if (pair.ticks <= scale_.latest().ticks && scale_.Leaps(pair)) {
    shift_ += static_cast<std::uint64_t>(expected - pair.ticks);  // It was reset, or stood still.
    pair.ticks = expected;
    scale_.Restart();
  }
  scale_.Add(pair);
}

std::optional<TimePoint> DeviceScale::ToTime(std::uint64_t ticks, TimePoint now) {
  if (scale_.empty()) return std::nullopt;
  const std::int64_t present = scale_.TicksAt(now);
  const std::int64_t count =
      std::clamp(Unwrap(ticks, present, mask_ / 8), std::min(scale_.TicksAt({}), present), present);
  scale_.Keep(count);
  return std::min(scale_.ToTime(count), now);
}

std::int64_t DeviceScale::Unwrap(std::uint64_t ticks, std::int64_t expected,
                                 std::uint64_t ahead) const {
  const std::uint64_t highest = static_cast<std::uint64_t>(expected) + ahead;
  return static_cast<std::int64_t>(highest - ((highest - ticks - shift_) & mask_));
}

DeviceClock DeviceClocks::Add(const ClockSpec& spec) {
  DeviceClock clock;
  clock.clocks_ = this;
  if (!(spec.hz >= 1 && spec.hz <= 1e11)) {
    clock.error_ = "a clock is refused: its hz must be from 1 to 1e11";
  } else if (spec.bits > 64) {
    clock.error_ = "a clock is refused: its bits must be at most 64";
  } else {
    const std::lock_guard lock(mutex_);
    clock.scale_ = &scales_.emplace_back(spec);
  }
  return clock;
}

void DeviceClocks::Sync(DeviceScale& scale, std::uint64_t ticks, std::optional<TimePoint> time) {
  const TimePoint when = time ? *time : clock_.Now();  // Before any wait for the lock.
  const std::lock_guard lock(mutex_);
  scale.Sync(ticks, when);
}

TimePoint DeviceClocks::ToTime(DeviceScale* scale, std::uint64_t ticks) {
  const TimePoint now = clock_.Now();
  if (scale == nullptr) return now;
  std::unique_lock lock(mutex_);
  if (const auto time = scale->ToTime(ticks, now)) return *time;
  if (std::exchange(reported_, true)) return now;
  lock.unlock();
  try {
    report_({ErrorKind::kBackend,
             "a device clock was used before its first sync, so the present time was taken"});
  } catch (const std::bad_alloc&) {
    // There is no memory to say so.
  }
  return now;
}

void DeviceClock::Sync(std::uint64_t ticks, std::optional<TimePoint> time) const {
  if (scale_ != nullptr) clocks_->Sync(*scale_, ticks, time);
}

TimePoint DeviceClock::ToTime(std::uint64_t ticks) const {
  return clocks_ != nullptr ? clocks_->ToTime(scale_, ticks) : SystemClock().Now();
}

}  // namespace pipecheck::target
