// How a case is to be run.
#pragma once

#include <string>

#include "conformance/rules/tolerances.h"
#include "pipecheck/transport/clock.h"
#include "reports/verdict/report.h"

namespace pipecheck::conformance {

// As long as anyone will wait, and still safe to scale and add up.
inline constexpr Duration kNoTimeLimit = std::chrono::hours(24 * 30);

struct CaseOptions {
  double timeout_scale = 1;
  Timeout answer = tolerance::kAnswer;
  Duration soak{};      // How long the long sessions last, if that is longer than usual.
  std::string steps{};  // Only these steps of the walk are played: "0,4-7".
  // A long walk is shrunk if it breaks a rule that fails the run.
  bool shrinks = true;
  reports::Policy policy{};
  // Someone may stop the program in a debugger. It is started once, and its timing is not judged.
  bool debugged = false;

  Patience patience() const { return {timeout_scale, answer}; }
};

// The usual length of the longest case of that side. case_test.cc holds the cases to it.
inline Duration LongestCase(Side side) { return side == Side::kTarget ? 9s : 13s; }

// The program has finished its work too soon. It says how long any case may need it.
inline reports::Reason EndedEarly(Side side, const CaseOptions& options) {
  const Duration life = options.patience()(Window{2 * (LongestCase(side) + options.soak)});
  return {reports::Cause::kEndedEarly,
          std::to_string(std::chrono::ceil<std::chrono::seconds>(life).count())};
}

}  // namespace pipecheck::conformance
