// The profiler under PIPECHECK_DISABLE: every call succeeds at once. profiler.h includes this.
#pragma once

#include "pipecheck/target/profiler.h"

namespace PIPECHECK_TARGET {

class Profiler::Shell {};

// NOLINTBEGIN(performance-unnecessary-value-param): the signatures are those of the real calls.
inline Profiler::Profiler(ProfilerOptions, BuiltWithTheSame<std::string>) {}
inline Profiler::~Profiler() = default;
inline void Profiler::Start() {}
inline void Profiler::Stop() {}
inline bool Profiler::IsRunning() const { return false; }
inline State Profiler::state() const { return State::kUninitialised; }
inline bool Profiler::IsCapturing() const { return false; }
inline Losses Profiler::losses() const { return {}; }
inline bool Profiler::WaitForHost(Duration) { return true; }
inline bool Profiler::WaitUntilSent(Duration) { return true; }
inline Device Profiler::AddDevice(const DeviceSpec&) { return {}; }
inline CounterSet Profiler::AddSet(const SetSpec&) { return {}; }
inline Counter Profiler::AddCounter(const CounterSpec&) { return {}; }
inline std::vector<Registration> Profiler::AddBackend(std::shared_ptr<Backend>,
                                                      const std::vector<BackendCounter>& counters) {
  return std::vector<Registration>(counters.size());
}
inline DeviceClock Profiler::AddClock(const ClockSpec&) { return {}; }
inline void Profiler::CaptureJob(JobPhase, std::uint64_t) {}
// NOLINTEND(performance-unnecessary-value-param)

}  // namespace PIPECHECK_TARGET
