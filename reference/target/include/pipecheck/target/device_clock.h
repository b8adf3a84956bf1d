// A device's own clock, so that a driver can record what happened at a time in the device's ticks.
//
//   auto clock = profiler.AddClock({.hz = 800e6, .bits = 32});
//   clock.Sync(ReadTimer());              // now and then
//   job.End(clock.ToTime(ReadEndTime()));
#pragma once

#include <cstdint>
#include <optional>

#include "pipecheck/target/build.h"
#include "pipecheck/target/counter.h"
#include "pipecheck/transport/clock.h"

namespace PIPECHECK_TARGET {

class DeviceClocks;
class DeviceScale;

struct ClockSpec {
  double hz = 0;           // Its nominal rate, within 5%. The true one is measured.
  std::uint32_t bits = 0;  // The width at which it wraps. 0 means 64.
};

// Copy it freely, and use it from any thread while its profiler lives. Each call takes a lock.
class DeviceClock : public Registration {
 public:
  // Says that the device's clock read `ticks` at `time`, or just now. Give a pair before the first
  // ToTime, about once a second while the device works, and after its clock was stopped or reset.
  void Sync(std::uint64_t ticks, std::optional<TimePoint> time = std::nullopt) const;

  // When the clock last read `ticks`, for any call that takes a time. That must be less than 7/8 of
  // a wrap ago. Later ticks never give an earlier time, and none gives a time in the future.
  TimePoint ToTime(std::uint64_t ticks) const;

 private:
  friend class DeviceClocks;
  DeviceClocks* clocks_ = nullptr;
  DeviceScale* scale_ = nullptr;
};

#ifdef PIPECHECK_DISABLE
inline void DeviceClock::Sync(std::uint64_t, std::optional<TimePoint>) const {}
inline TimePoint DeviceClock::ToTime(std::uint64_t) const { return {}; }
#endif

}  // namespace PIPECHECK_TARGET
