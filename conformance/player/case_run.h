// One run of a case: its subject, its connections, its time and its findings. Every wait goes
// through here, so whenever the peer dies or hangs up, the rule that the player last named is
// failed.
#pragma once

#include <functional>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "conformance/model/moment.h"
#include "conformance/player/case_options.h"
#include "conformance/player/monitored_connection.h"

namespace pipecheck::conformance {

using Condition = std::function<bool()>;

// The rules that are broken if the peer is lost from now on.
struct LossRules {
  const Rule* death;
  const Rule* hang_up;  // Null if the peer may close the connection.
};

class CaseRun {
 public:
  CaseRun(Side judged, process::Subject& subject, Clock& clock, const CaseOptions& options);

  // Runs `body` until it returns or ends itself, and stops the subject.
  void Run(const std::function<void(CaseRun&)>& body);

  // The subject's first connection, or a further one. Null if none came in time.
  MonitoredConnection& Start();
  MonitoredConnection* Connect(Duration timeout);
  // Judges the end of a closed connection, and frees it.
  void Retire(MonitoredConnection& connection);

  // `doing` is a sentence that says what is done to the peer. It goes into each finding.
  void SetLossRules(LossRules loss_rules, std::string doing);

  // False if the peer stopped reading or closed the connection first. Only a read tells the two
  // apart, so the first write that is refused waits for the connection's end.
  bool Write(MonitoredConnection& connection, ByteView bytes);

  // These read from every connection meanwhile. Time in which this process is held up does not
  // count.
  bool WaitFor(const Condition& condition, Duration timeout);
  bool WaitFor(const Condition& condition, Window window) {
    return WaitFor(condition, patience_(window));
  }
  void Linger(Duration duration);
  void Linger(Window window) { Linger(patience_(window)); }
  // One look at the connections and the subject.
  void Glance() { Linger(0s); }

  [[noreturn]] void FailAndEnd(const Rule& rule, Breach breach);
  // The case's rules that have not been exercised are skipped, with this reason.
  [[noreturn]] void Abandon(Reason reason);
  // Before a silence is reported: ends the case if the peer has stopped inside a packet.
  void CheckThatFramingHolds();
  void Require(bool condition, const Reason& reason) {
    if (!condition) Abandon(reason);
  }

  const Patience& patience() const { return patience_; }
  // How long an answer may take, even in a hurried search.
  Duration FullPatience() const {
    return std::max(patience_.ForAnswer(), patience_(tolerance::kAnswer));
  }
  // That nothing came in the time for an answer.
  Breach NotInTime(std::string expected) const;

  TimePoint Now() const { return state_.clock.Now(); }
  Side judged() const { return state_.judged; }
  // How long this process has been kept from reading, also since it last looked.
  Duration AwayUntil(TimePoint now) const;
  // By how much the machine has lately made waits overrun, those of pipecheck or of a target.
  Duration lateness() const;
  TimePoint Watched() const { return Now() - away_; }
  // The time as it would be on an idle machine. Budgets go by this, so that a busy machine makes a
  // walk longer and not shallower.
  TimePoint Unhindered();
  const std::optional<Place>& last_act() const { return state_.last_act; }
  void AllowBytes(std::uint64_t more) { state_.byte_limit += more; }
  void Observe(Observer observer) { state_.observer = std::move(observer); }
  Findings& findings() { return state_.findings; }
  process::Subject& subject() { return subject_; }
  const CaseOptions& options() const { return options_; }

  // Called each time the connections have been read.
  std::function<void()> on_pump;
  std::function<void()> on_tick;
  // Called when a target has ended normally. It may throw, to go on with another of its processes.
  std::function<void()> on_normal_end;
  bool told_to_end = false;  // The player judges its ending, and its connections may close.
  bool may_finish = false;   // A host that ends normally from now on has broken nothing.

  // What is left after Run.
  struct Loss {
    const Rule* rule;
    process::Ending ending;
    Duration after;  // Since the first connection.
    Symptom symptom = Symptom::kCrash;
    bool others_live = false;  // Only the process that had connected has exited.
  };
  const std::optional<Loss>& loss() const { return loss_; }
  const Reason& abandoned() const { return abandoned_; }
  void KeepConversation() { keeps_conversation_ = true; }
  reports::Outcome TakeOutcome();

 private:
  struct Over {};

  static void JudgeEnd(MonitoredConnection& connection);
  void Pump(Duration timeout);
  void MeasureHindrance();
  void CheckPeer(bool idle);
  [[noreturn]] void OnLoss(const MonitoredConnection* closed);
  bool ShowsLife();
  void SkipWhatCannotBeSeen();

  process::Subject& subject_;
  CaseOptions options_;
  Patience patience_ = options_.patience();
  RunState state_;
  std::list<MonitoredConnection> connections_;
  TimePoint connected_{};
  LossRules loss_rules_;
  std::uint32_t connections_made_ = 0;
  std::optional<Loss> loss_;
  Reason abandoned_;
  bool keeps_conversation_ = false;
  Duration away_{};
  Duration lateness_{};
  TimePoint looked_{};
  TimePoint clock_read_{};
  std::vector<std::pair<const Rule*, Cause>> unseen_;
  // When the time without a processor was last read, what it was, and how much of it counts.
  TimePoint hindrance_read_{};
  Duration hindrance_{};
  Duration hindered_{};
};

}  // namespace pipecheck::conformance
