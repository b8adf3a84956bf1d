// A case plays the other side to provoke behaviour. Each is defined once, and runs the same way
// against a process and inside GoogleTest.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "conformance/cases/script.h"
#include "conformance/cases/subject.h"
#include "conformance/rules/rule.h"
#include "pipecheck/transport/clock.h"
#include "reports/feature_table.h"
#include "reports/outcome.h"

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

inline constexpr const char* kEndedEarly =
    "the process that connected ended before the case was over; make it loop until it is stopped";

// Why a rule is skipped that the subject may well have broken, unseen.
inline constexpr const char* kEndUnseen =
    "it did not connect again, and whether it still runs can't be seen from here";
inline constexpr const char* kEndUnexplained =
    "the program went away, and whether it crashed or had finished can't be seen from here";

// No case takes longer than this, times the timeout scale if that is over 1, after Subject::Start
// has returned.
inline constexpr Duration kCaseLimit = std::chrono::seconds(240);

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
  bool strict = false;
  std::set<std::string> known_failures{};
  // Someone may stop the program in a debugger. It is started once, and its timing is not judged.
  bool debugged = false;
};

struct CaseResult {
  reports::Outcome outcome{};
  Walk walk{};          // What was played, if there are findings.
  std::string steps{};  // Which steps of the case's walk those are, unless they are all.
};

// Skips those of the case's rules that its walk did not get to, for that reason if there is one.
void SkipTheRest(const Case& test_case, const std::string& reason, reports::Outcome& outcome);

// Starts the subject, runs the case and stops the subject. NoVerdict becomes Outcome::error.
CaseResult RunCase(const Case& test_case, Subject& subject, Clock& clock,
                   const CaseOptions& options = {});

}  // namespace pipecheck::conformance
