// Plays a walk, and then as many more as it takes to be sure of each finding and of its rule:
//
//   pipecheck was held up the same walk. A flood with a pause tests nothing.
//   after a provocation   the walk without it. If that fails too, the provocation was innocent.
//   a measurement of time the same walk. What does not come again was the machine's doing.
//   an exit with status 0 a program that is left alone. If it exits too, it had finished.
//   events stayed away    a program that is left alone. If its events come, it was working.
//   a target grew         one that is not profiled. If it grows too, that is its own work.
#pragma once

#include <functional>
#include <string>

#include "conformance/player/player.h"

namespace pipecheck::conformance {

struct WalkResult {
  reports::Outcome outcome{};
  Playback playback{};
  Reason abandoned{};  // Why the walk ended early, if it did.
};

class Diagnoser {
 public:
  Diagnoser(Side program, process::Subject& subject, Clock& clock, const CaseOptions& options,
            const PlayOptions& play)
      : program_(program), subject_(subject), clock_(clock), options_(options), play_(play) {}

  WalkResult Run(const Script& script);
  // One run, whose faults are filed under the latest provocation. Good for a search.
  WalkResult RunOnce(const Script& script);
  // The same, for a program that can't be started again to settle whether it had finished.
  WalkResult RunDebugged(const Script& script);
  // A run of the fewest of the result's steps that still break that rule, as far as `time` goes.
  std::optional<WalkResult> Shrink(const WalkResult& result, const std::string& rule,
                                   Duration time);

 private:
  class Search;

  WalkResult PlayOnce(const Script& script, const CaseOptions& options);
  // The same, and again while pipecheck itself spoils the walk.
  WalkResult Trying(const Script& script, const CaseOptions& options);
  // Whether a program that went away, and not visibly by a crash, had finished its work.
  bool HadFinished(const WalkResult& result, const Fault& fault);
  void TakeAsFinished(WalkResult& result, const std::string& rule);
  void FindCause(WalkResult& result, const std::string& rule, const Fault& fault);
  void Confirm(WalkResult& result);
  void ExplainGrowth(WalkResult& result);
  void ExplainLull(WalkResult& result);

  Side program_;
  process::Subject& subject_;
  Clock& clock_;
  CaseOptions options_;
  PlayOptions play_;
};

const Rule& SanitizerRuleOf(Side program);

inline Script ScriptOf(Walk walk) {
  return [walk = std::move(walk)](const TargetFacts& /*facts*/) { return walk; };
}

// The fault of `playback` that is the same as `wanted`, or null. A death or a hang-up is known by
// its symptom, because the rule that it is filed under may be an innocent provocation's.
const Fault* SameFault(const Playback& playback, const Fault& wanted);

}  // namespace pipecheck::conformance
