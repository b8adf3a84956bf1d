// The counter half of a session: the directory, selections and their echoes, and captures.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "pipecheck/target/backend.h"
#include "pipecheck/target/options.h"
#include "reference/target/counter_registry.h"
#include "reference/target/outbox.h"
#include "reference/target/selection.h"
#include "reference/target/wire_clock.h"

namespace pipecheck::target {

// With this much waiting in the outbox, captures are left out and their deltas carried.
inline constexpr std::size_t kCaptureBacklog = std::size_t{1} << 20;

class CounterSender {
 public:
  CounterSender(const ProfilerOptions& options, Outbox& outbox)
      : min_period_(options.min_period),
        clock_(*options.clock),
        outbox_(outbox),
        registry_(options.max_data_length) {}

  CounterRegistry& registry() { return registry_; }

  void SendDirectory();
  // Whether counters were registered since the directory was last sent.
  bool directory_changed() const { return sent_revision_ != registry_.revision(); }
  // Counts those that had counters, and were new to their host.
  std::uint64_t directories_sent() const { return directories_sent_; }
  // Whether there is no counter, or the host has selected some with all of them in view.
  bool answered() const;

  // Each replaces the previous selection of its kind, and echoes it.
  void Select(const PeriodicSelection& request, TimePoint now);
  void Select(const JobSelection& request);
  // Ends both selections, without an echo.
  void Reset();

  // Deadlines are whole periods from the selection, so they don't drift. Nothing while stopped.
  std::optional<TimePoint> next_capture() const { return next_capture_; }
  // Sends a capture if one is due, and says whether one was. Missed deadlines are not made up.
  bool CaptureIfDue(TimePoint now);

  // Sends what has changed since the last periodic capture, out of turn. False if that was dropped.
  bool CaptureChanges(TimePoint now);

  std::chrono::microseconds period() const { return period_; }
  const Selection& periodic() const { return periodic_; }
  const Selection& job() const { return job_; }
  // Changes with each selection.
  std::uint64_t selection_serial() const { return selection_serial_; }
  std::vector<BackendCounterId> SelectedIds(std::size_t backend) const;
  void CaptureBackend(std::size_t backend, const BackendSample& sample);

  // The object that the host has selected counters for.
  std::optional<std::uint64_t> job_object() const { return job_object_; }
  void CaptureJob(JobPhase phase, std::uint64_t object_id, TimePoint now);

  bool has_room() const { return outbox_.size() < kCaptureBacklog; }
  std::uint64_t dropped() const { return dropped_; }
  // Those, and the ones that lack an amount because a running total went back.
  std::uint64_t flawed() const { return dropped_ + registry_.setbacks(); }

 private:
  void SetPeriodic(const PeriodicSelection& selection, TimePoint now);
  std::uint64_t TimestampOf(TimePoint time);
  void SetJob(const JobSelection& selection);
  // False if it was dropped.
  bool Capture(PacketType type, std::span<const std::uint64_t> head, Selection& selection,
               const std::vector<Uid>& uids);

  std::chrono::microseconds min_period_;
  WireClock clock_;
  Outbox& outbox_;
  CounterRegistry registry_;
  std::uint64_t sent_revision_ = 0;
  std::uint64_t directories_sent_ = 0;
  std::uint64_t unanswered_ = 0;  // Those of this session, less the periodic selections since.

  std::vector<std::uint64_t>
      sent_;  // By uid: the running total or the level that the host knows of.
  Selection periodic_{registry_, sent_};
  std::vector<Uid> own_uids_;  // Those of periodic_ that belong to no backend.
  std::chrono::microseconds period_{};
  std::optional<TimePoint> next_capture_;
  std::uint64_t selection_serial_ = 0;

  Selection job_{registry_, sent_};
  std::optional<std::uint64_t> job_object_;

  std::vector<CounterValue> values_;
  std::uint64_t dropped_ = 0;
};

}  // namespace pipecheck::target
