// Judges the echoes of per-job selections, and that per-job captures keep to them.
#pragma once

#include <deque>

#include "conformance/monitor/declared_counters.h"
#include "conformance/monitor/findings.h"
#include "pipecheck/wire/packet.h"

namespace pipecheck::conformance {

class JobCheck {
 public:
  JobCheck(Findings& findings, const DeclaredCounters& declared)
      : findings_(findings), declared_(declared) {}

  void OnSelection(const JobSelection& selection);
  // The host sent something that the target may have read in any way.
  void Unreliable() { unreliable_ = true; }
  void OnEcho(const JobSelection& echo, const Place& place);
  // With `host_watched`, every selection has been seen before the captures that follow it.
  void OnCapture(const JobCapture& capture, const Place& place, bool host_watched);

 private:
  static constexpr std::size_t kMaxUnanswered = 4096;

  bool Matches(const JobSelection& asked, const JobSelection& echo) const;

  Findings& findings_;
  const DeclaredCounters& declared_;
  std::deque<JobSelection> unanswered_;  // Their uids are sets.
  std::size_t stored_uids_ = 0;
  JobSelection echo_;
  bool echoed_ = false;
  bool captured_before_ = false;  // The selected job has begun.
  bool unreliable_ = false;
  std::uint64_t stray_time_ = 0;
  int strays_ = 0;
};

}  // namespace pipecheck::conformance
