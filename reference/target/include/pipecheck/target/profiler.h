// The target's side of the protocol, for linking into a program or a driver.
//
//   pipecheck::Profiler profiler;  // connects when a host appears
//   auto jobs = profiler.AddCounter({.category = "NPU", .name = "Jobs run"});
//   jobs.Add(1);
//   auto run = profiler.timeline().Begin("inference", network);  // ends with its scope
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "pipecheck/target/backend.h"
#include "pipecheck/target/counter.h"
#include "pipecheck/target/options.h"
#include "pipecheck/target/state.h"
#include "pipecheck/target/timeline.h"
#include "pipecheck/wire/packet.h"

namespace pipecheck::target {

// What a slow host, or a lack of memory, has cost since the profiler was made.
struct Losses {
  std::uint64_t records = 0;   // A Begin, End or Record, or a link or property of a scope.
  std::uint64_t captures = 0;  // Their deltas are not lost: they go into the next capture.

  bool operator==(const Losses&) const = default;
};

// Every call is safe from many threads. None waits for a host, unless it says so or the policy is
// WhenFull::kBlock. Only the constructor, Start and AddBackend throw, if memory or threads run out;
// a constructor that lacks only threads leaves the profiler stopped. In a child of fork it is
// stopped.
class Profiler {
 public:
  Profiler();
  explicit Profiler(ProfilerOptions options);
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;
  ~Profiler();  // Stops.

  // While it runs, it connects when a host appears and again after one leaves.
  void Start();
  // Sends what is left, for at most the stop timeout, hangs up and ends its threads.
  void Stop();
  bool IsRunning() const;

  State state() const;
  // Whether the host has periodic captures running.
  bool IsCapturing() const;
  Losses losses() const;

  // True once a host has acknowledged, false if none has within the timeout.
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

  // Call it before and after a job. If the host has selected counters for this object, it sends
  // their values.
  void CaptureJob(JobPhase phase, std::uint64_t object_id);

  Timeline& timeline() { return timeline_; }

 private:
  class Shell;
  std::unique_ptr<Shell> shell_;
  Timeline timeline_;
};

}  // namespace pipecheck::target

namespace pipecheck {
using target::Profiler;
using target::ProfilerOptions;
}  // namespace pipecheck
