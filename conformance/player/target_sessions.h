// The connections that a target has made in one run, each with its model.
#pragma once

#include <functional>
#include <list>
#include <optional>
#include <vector>

#include "conformance/blame/target_blame.h"
#include "conformance/model/target_model.h"
#include "conformance/player/case_run.h"

namespace pipecheck::conformance {

// One connection, with what has been done and seen on it.
struct SessionWithTarget {
  MonitoredConnection& connection;
  Moment opened;
  std::optional<TargetBlame> blame{};  // Once its byte order is known.
  std::optional<TargetModel> model{};
  bool stalled = false;
};

class TargetSessions {
 public:
  explicit TargetSessions(CaseRun& run) : run_(run) {}

  // These are called after the session's model has seen the packet.
  std::function<void(SessionWithTarget&, const Packet&)> on_command;
  std::function<void(SessionWithTarget&, const Packet&, const Place&)> on_packet;

  SessionWithTarget& Open(MonitoredConnection& connection);
  // Null if the target makes no further connection in time.
  SessionWithTarget* Next(Duration timeout);
  const std::list<SessionWithTarget>& all() const { return sessions_; }

  // A program may have more connections than the one that is walked, and may wait for them. They
  // are acknowledged, and what they send is judged.
  void ServeOthers(bool takes_new_ones);
  // One of those for the walk, or null.
  SessionWithTarget* TakeOther(bool only_unacknowledged);

  // The time of a stall is held against nobody.
  Moment Now() const;
  void BeginStall();
  void EndStall();
  // Of the stall that lasts.
  Duration StallLength() const { return stalled_at_ ? run_.Now() - *stalled_at_ : Duration{}; }

 private:
  CaseRun& run_;
  std::list<SessionWithTarget> sessions_;
  std::vector<SessionWithTarget*> others_;
  TimePoint next_look_{};
  std::optional<TimePoint> stalled_at_;
  Duration away_before_stall_{};
  Duration stall_total_{};
};

}  // namespace pipecheck::conformance
