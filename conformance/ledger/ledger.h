// What a target has been told through its adapter, and so has to send: each counter as it was
// registered, each amount exactly once, each level, job, entity and event.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "conformance/blame/acts.h"
#include "conformance/ledger/adapter_lines.h"
#include "conformance/ledger/timeline_ledger.h"
#include "conformance/model/target_model.h"

namespace pipecheck::conformance {

class Ledger {
 public:
  // `tell` gives a request to the adapter.
  Ledger(Findings& findings, std::function<void(const Json&)> tell, const Patience& patience)
      : findings_(findings), tell_(std::move(tell)), patience_(patience) {}

  // Passes a request on. Gives the provocation that it is, if any.
  std::optional<Act> Request(std::string_view json, const Moment& now);
  void OnAnswer(const Json& answer, const Moment& now);
  void OnCommand(const Packet& command, const TargetModel& model);
  void OnPacket(const Packet& packet, const Place& place, const Moment& now,
                const ClockCheck& clock);

  // The target has connected again. What it was told stays, and what the host had asked for ends.
  void OnNewSession();
  // All requests and commands have been answered, and what the target had queued has come.
  void OnCaughtUp();
  // The host has sent something that the target may have taken for any selection.
  void Distrust();

  bool stalled = false;  // The host is not reading.

  // The request that has waited longest for its answer, or null.
  const Json* unanswered() const { return Owes() ? &unanswered_.front() : nullptr; }
  const TimelineLedger& timeline() const { return timeline_; }
  bool used() const { return !names_.empty(); }
  bool has_late_counters() const { return !late_.empty(); }
  bool Owes() const { return !unanswered_.empty(); }
  bool Settled(const TargetModel& model, const Moment& now);
  // Faults that leave the session usable go straight to the findings.
  std::optional<Overdue> Check(const TargetModel& model, const Moment& now);

 private:
  // One core of one counter.
  struct Account {
    bool delta = true;
    bool shares_counter = false;  // With other cores.
    std::string counter;
    // Of a delta: what has arrived must end up between these. They differ by what was counted
    // while it was not selected, or had not been sampled when it was left out.
    std::uint64_t least = 0;
    std::uint64_t most = 0;
    std::uint64_t arrived = 0;
    std::uint64_t counted_ns = 0;  // Nothing that is still to come was asked for earlier.
    // Of an absolute counter: each level that it was set to, and how many of them have been seen.
    std::vector<std::uint32_t> levels;
    std::size_t shown = 0;
    bool was_selected = false;
    std::uint64_t latest_time = 0;
    std::uint32_t latest = 0;
    int samples = 0;  // Periodic ones, since the last answer.
    Place place;

    // Whether a sample with this value brings something that has not come before.
    bool Awaits(std::uint32_t value) const;
    bool IsUpToDate() const { return delta ? arrived >= least : shown == levels.size(); }
  };
  struct OwedJob {
    JobPhase phase;
    std::uint64_t object_id;
    std::set<Uid> uids;
    bool optional;  // The target may have had to drop it, or not have known of the selection yet.
    std::uint64_t asked_ns;
  };

  // False if the request names something that was not registered, as one of a shrunk walk may.
  bool Enter(const Json& request);
  void OnChange(const Json& request, const Moment& now);
  void CheckDate(const PeriodicCapture& capture, const Place& place, const ClockCheck& clock);
  void OnDirectory(const CounterDirectory& directory, const Place& place);
  void OnValues(const std::vector<CounterValue>& values, std::uint64_t time, const Place& place,
                bool periodic);
  void OnJobCapture(const JobCapture& capture, const Place& place, const ClockCheck& clock);
  void Forgive();
  const OwedJob* FirstOwedJob() const;
  bool IsSelected(Uid uid) const { return periodic_.contains(uid) || job_uids_.contains(uid); }
  std::optional<Overdue> Shortfall(Uid uid, const Account& account) const;

  Findings& findings_;
  std::function<void(const Json&)> tell_;
  const Patience& patience_;
  TimelineLedger timeline_{findings_, patience_};
  std::deque<Json> unanswered_;
  TimePoint progress_{};  // The last request, answer or thing that was waited for.
  TimePoint next_check_{};
  std::vector<Json> registered_;
  std::set<std::pair<std::string, std::string>> names_;  // With the op that registered each.
  std::map<std::string, std::pair<Uid, Uid>> uids_;      // By category and name.
  std::map<Uid, Account> accounts_;
  // What the host has last asked for.
  std::set<Uid> periodic_;
  std::set<Uid> job_uids_;
  std::uint64_t job_ = 0;
  std::optional<std::uint64_t> earlier_job_;  // The last session's, until this one selects.
  std::set<std::uint64_t> our_jobs_;
  std::deque<OwedJob> owed_jobs_;
  Duration longest_period_{};
  bool distrusted_ = false;
  bool job_echoed_ = false;
  bool misses_jobs_ = false;
  bool has_directory_ = false;
  // Counters that were registered in this session, and that no directory has had to hold yet.
  std::set<std::string> late_;
};

}  // namespace pipecheck::conformance
