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

  // `time` is when it was sent, if that is known.
  void OnSelection(const PeriodicSelection& selection, std::uint64_t time);
  void OnAcknowledgement();
  // The host sent something that the target may have read in any way.
  void Unreliable() { unreliable_ = true; }
  void OnEcho(const PeriodicSelection& echo, const Place& place);
  void Finish();

  bool reliable() const { return !unreliable_; }
  // Whether a selection that has not been echoed yet holds `uid`.
  bool Awaits(Uid uid) const;
  // When the selection was sent that the last echo answers, or 0.
  std::uint64_t asked_at() const { return asked_at_; }
  // Whether any selection has held a uid twice.
  bool saw_repeat() const { return saw_repeat_; }

 private:
  // An echo is looked for among this many unanswered selections.
  static constexpr std::size_t kLookAhead = 64;
  static constexpr std::size_t kMaxStoredUids = std::size_t{8} << 20;

  struct Asked {
    PeriodicSelection selection;  // Its uids are a set.
    bool repeats;
    std::uint64_t time;
  };
  // How a period was rounded for one list of uids.
  struct Rounding {
    std::size_t uids;  // A hash.
    std::chrono::microseconds asked;
    std::chrono::microseconds echoed;
  };

  bool Matches(const PeriodicSelection& asked, const PeriodicSelection& echo) const;
  std::deque<Asked>::const_iterator EndOfLookAhead() const;
  bool IsStop(const PeriodicSelection& selection) const;
  // An earlier rounding that this one can't be squared with.
  const Rounding* Contradiction(const PeriodicSelection& asked,
                                const PeriodicSelection& echo) const;
  void Pair(const PeriodicSelection& echo, const Place& place);
  void CheckMatched(const Asked& asked, const PeriodicSelection& echo, const Place& place);

  Findings& findings_;
  const DeclaredCounters& declared_;
  std::deque<Asked> unanswered_;
  std::deque<Asked> passed_over_;
  // A wrong echo may pass for that of a later selection. So this waits until all that were passed
  // over have had theirs, and is dropped if an echo then matches nothing.
  std::optional<Breach> disorder_;
  std::size_t stored_uids_ = 0;
  std::deque<Rounding> roundings_;
  std::uint64_t asked_at_ = 0;
  PeriodicSelection latest_;
  bool acknowledged_ = false;
  bool saw_selection_ = false;
  bool saw_repeat_ = false;
  bool unreliable_ = false;
};

}  // namespace pipecheck::conformance
