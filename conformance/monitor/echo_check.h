// Judges periodic selection echoes, against the host's selections where those are known.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "conformance/monitor/declared_counters.h"
#include "conformance/monitor/findings.h"
#include "pipecheck/wire/packet.h"

namespace pipecheck::conformance {

class EchoCheck {
 public:
  EchoCheck(Findings& findings, const DeclaredCounters& declared)
      : findings_(findings), declared_(declared) {}

  void OnSelection(const PeriodicSelection& selection);
  void OnAcknowledgement();
  // The host sent something that the target may have read in any way.
  void Unreliable() { unreliable_ = true; }
  void OnEcho(const PeriodicSelection& echo, const Place& place);

  bool reliable() const { return !unreliable_; }
  // Whether a selection that has not been echoed yet holds `uid`.
  bool Awaits(Uid uid) const;
  // Whether any selection has held a uid twice.
  bool saw_repeat() const { return saw_repeat_; }

 private:
  // An echo is looked for among this many unanswered selections.
  static constexpr std::size_t kLookAhead = 64;
  static constexpr std::size_t kMaxStoredUids = std::size_t{8} << 20;

  struct Asked {
    PeriodicSelection selection;  // Its uids are a set.
    bool repeats;
  };

  bool Matches(const PeriodicSelection& asked, const PeriodicSelection& echo) const;
  bool IsStop(const PeriodicSelection& selection) const;
  bool IsTooSlow(const PeriodicSelection& asked, const PeriodicSelection& echo) const;
  void Pair(const PeriodicSelection& echo, const Place& place);
  void CheckMatched(const Asked& asked, const PeriodicSelection& echo, const Place& place);

  Findings& findings_;
  const DeclaredCounters& declared_;
  std::deque<Asked> unanswered_;
  std::deque<Asked> passed_over_;
  std::size_t stored_uids_ = 0;
  std::optional<PeriodicSelection> shortest_;  // The shortest period echoed for the latest uids.
  PeriodicSelection latest_;
  bool acknowledged_ = false;
  bool saw_selection_ = false;
  bool saw_repeat_ = false;
  bool unreliable_ = false;
};

}  // namespace pipecheck::conformance
