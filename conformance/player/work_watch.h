// Whether a target's program goes on with its own work while the host is of no use to it, and ends
// when it is told to.
#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include "conformance/ledger/ledger.h"
#include "conformance/player/case_run.h"

namespace pipecheck::conformance {

class WorkWatch {
 public:
  explicit WorkWatch(CaseRun& run) : run_(run) {}

  // These come at the end of a stall, or before the connection after a hang-up. They make it last
  // as long as it takes to tell.
  void AwaitAnswers(const Ledger& ledger, const char* context);
  // For a program whose events have been steady. Gives whether it has stood still.
  bool StandsStill(const TimelineFlow& timeline);
  // For one that has, once the host has caught up with it.
  void JudgeStandstill(const TimelineFlow& timeline, const char* context);

  // Call it often. A burst keeps the program's threads busy, and with too few processors for them
  // it is the machine that sets the pace of its samples.
  bool StarvesInABurst(const Ledger& ledger);

  // Tells the program to end, and ends the run.
  [[noreturn]] void AwaitEnd(bool has_adapter, std::string_view circumstance);

 private:
  Duration WindowFor(const TimelineFlow& timeline) const;

  CaseRun& run_;
  Findings& findings_ = run_.findings();
  // When the running burst began, by the clock and by CaseRun::Unhindered.
  std::optional<std::pair<TimePoint, TimePoint>> burst_;
};

}  // namespace pipecheck::conformance
