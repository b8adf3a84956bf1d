// The target's side of the protocol, for linking into a program or a driver.
//
//   pipecheck::Profiler profiler;  // connects when a host appears
//   auto jobs = profiler.AddCounter({.category = "NPU", .name = "Jobs run"});
//   jobs.Add(1);
//   auto run = profiler.timeline().Begin("inference", network);  // ends with its scope
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "pipecheck/target/backend.h"
#include "pipecheck/target/build.h"
#include "pipecheck/target/counter.h"
#include "pipecheck/target/device_clock.h"
#include "pipecheck/target/options.h"
#include "pipecheck/target/state.h"
#include "pipecheck/target/timeline.h"
#include "pipecheck/wire/packet.h"

namespace PIPECHECK_TARGET {

// What a slow host, or a lack of memory, has cost since the profiler was made.
struct Losses {
  std::uint64_t records = 0;   // A Begin, End or Record, or a link or property of a scope.
  std::uint64_t captures = 0;  // Their deltas are not lost: they go into the next capture.
  std::uint64_t totals = 0;    // Running totals that went back, so that an amount is unknown.

  bool operator==(const Losses&) const = default;
};

// Every call is safe from many threads. None waits for a host, unless it says so or the policy is
// WhenFull::kBlock. Only the constructor, Start and AddBackend throw, if memory or threads run out;
// a constructor that lacks only threads leaves the profiler stopped. In a child of fork it is
// stopped. Only WaitForHost is a cancellation point.
class Profiler {
 public:
  Profiler() : Profiler(ProfilerOptions{}) {}
  explicit Profiler(ProfilerOptions options) : Profiler(std::move(options), {}) {}
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;
  ~Profiler();  // Stops.

  // While it runs, it connects when a host appears and again after one leaves.
  void Start();
  // Sends what is left, unless the host stalls for the stop timeout. Then it hangs up and ends its
  // threads.
  void Stop();
  bool IsRunning() const;

  State state() const;
  // Whether the host has periodic captures running.
  bool IsCapturing() const;
  Losses losses() const;

  // Waits until a host has acknowledged, selected from the counters that there are now, and has the
  // timeline on. A host gets a second for the last two. False if none has acknowledged in time.
  bool WaitForHost(Duration timeout);
  // True once all that was registered, counted and recorded before the call is written to the
  // connection. False on a timeout, or if there is no connection or it ends first.
  bool WaitUntilSent(Duration timeout);

  // A refusal gives its reason in the result's error(), and to on_error. A host that is already
  // connected gets a new directory.
  Device AddDevice(const DeviceSpec& spec);
  CounterSet AddSet(const SetSpec& spec);
  Counter AddCounter(const CounterSpec& spec);
  // Gives the backend's counters uids of their own. One result for each, in order.
  std::vector<Registration> AddBackend(std::shared_ptr<Backend> backend,
                                       const std::vector<BackendCounter>& counters);

  DeviceClock AddClock(const ClockSpec& spec);

  // Call it before and after a job. If the host has selected counters for this object, it sends
  // their values.
  void CaptureJob(JobPhase phase, std::uint64_t object_id);

  Timeline& timeline() { return timeline_; }

 private:
  class Shell;
  Profiler(ProfilerOptions options, BuiltWithTheSame<std::string> layout);

  std::unique_ptr<Shell> shell_;
  Timeline timeline_;
};

}  // namespace PIPECHECK_TARGET

namespace pipecheck {
using target::Profiler;
using target::ProfilerOptions;
}  // namespace pipecheck

#ifdef PIPECHECK_DISABLE
#include "pipecheck/target/disabled_profiler.h"
#endif
