// A case plays the other side to provoke behaviour. Each is defined once, and runs the same way
// against a process and inside GoogleTest.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "conformance/cases/script.h"
#include "conformance/cases/subject.h"
#include "conformance/rules/rule.h"
#include "pipecheck/transport/clock.h"
#include "reports/verdict/report.h"

namespace pipecheck::conformance {

struct Case {
  std::string_view id;        // Words and hyphens, with no dot. Ids never change.
  Side side = Side::kTarget;  // Who is judged.
  std::string_view summary;
  // The rules that it is meant to exercise. The monitor judges all others as well.
  std::vector<const Rule*> rules;
  Duration usual_length;  // Long cases are started first.
  Script script{};
  bool harmful = false;  // It may kill an implementation that is not robust.
  bool needs_adapter = false;
  bool goes_last = false;       // It leaves a period running that a target may wait out.
  bool on_demand = false;       // An option has added it to the run.
  bool generated = false;       // Its walk is long, and is shrunk when it fails.
  std::string_view measures{};  // The figure that it reports.
  // Judges the last counter directory further, if there was one.
  std::function<void(const std::optional<CounterDirectory>&, reports::Outcome&)> review{};
};

// The cases that judge `side`, in a fixed order.
const std::vector<Case>& CasesFor(Side side);
// The rules that they list, in the order of the specification.
std::vector<const Rule*> RulesFor(Side side);

// The object id of the job whose captures a target without an adapter can show.
inline constexpr std::uint64_t kJobToRun = 4096;

// No case takes longer than this, times the timeout scale if that is over 1, after Subject::Start
// has returned. It leaves room for a very busy machine, on which the walks are played in full.
inline constexpr Duration kCaseLimit = std::chrono::minutes(15);

// How long an answer may take, before the timeout scale.
inline constexpr Duration kUsualPatience = std::chrono::seconds(5);

// As long as anyone will wait, and still safe to scale and add up.
inline constexpr Duration kNoTimeLimit = std::chrono::hours(24 * 30);

struct CaseOptions {
  double timeout_scale = 1;
  Duration patience = kUsualPatience;
  Duration soak{};      // How long the long sessions last, if that is longer than usual.
  std::string steps{};  // Only these steps of the walk are played: "0,4-7".
  // A long walk is shrunk if it breaks a rule that fails the run.
  bool shrinks = true;
  reports::Policy policy{};
  // Someone may stop the program in a debugger. It is started once, and its timing is not judged.
  bool debugged = false;
};

struct CaseResult {
  reports::Outcome outcome{};
  Walk walk{};          // What was played, if there are findings.
  std::string steps{};  // Which steps of the case's walk those are, unless they are all.
};

// Skips those of the case's rules that its walk did not get to, for that reason if there is one,
// and marks the case as unfinished if the reason means that.
void SkipTheRest(const Case& test_case, const reports::Reason& reason, reports::Outcome& outcome);

// The program has finished its work too soon. It says how long any case may need it.
reports::Reason EndedEarly(Side side, const CaseOptions& options);

// Starts the subject, runs the case and stops the subject. NoVerdict becomes Outcome::error.
CaseResult RunCase(const Case& test_case, Subject& subject, Clock& clock,
                   const CaseOptions& options = {});

}  // namespace pipecheck::conformance
