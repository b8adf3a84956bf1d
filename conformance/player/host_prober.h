// Finds out whether a host still follows a session, by declaring a new counter. A host that was
// given no orders is free not to select. So its silence counts only if it is capturing from this
// target, or selects for a plain target at the same moment.
#pragma once

#include <optional>

#include "conformance/player/host_sessions.h"

namespace pipecheck::conformance {

class HostProber {
 public:
  HostProber(CaseRun& run, HostWriter& writer, HostFaults& faults, HostSessions& sessions)
      : run_(run), writer_(writer), faults_(faults), sessions_(sessions) {}

  bool has_orders = false;  // Then those are held against its selections instead.
  bool may_compare = true;  // With a target of the player's own.

  void Probe(SessionWithHost& session, const ProbeStep& step);

 private:
  std::optional<Uid> SendProbe(SessionWithHost& session, bool joined);
  // Whether the host selects after each directory of a plain target, before `over`.
  bool Compare(const Condition& over);
  void Unanswered(SessionWithHost& session, bool selects_for_others);

  CaseRun& run_;
  Findings& findings_ = run_.findings();
  HostWriter& writer_;
  HostFaults& faults_;
  HostSessions& sessions_;
  bool probes_ = true;  // It has answered all so far.
};

}  // namespace pipecheck::conformance
