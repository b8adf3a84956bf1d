// A case plays the other side to provoke behaviour. Each is defined once, and runs the same way
// against a process and inside GoogleTest.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "conformance/cases/subject.h"
#include "conformance/rules/rule.h"
#include "pipecheck/transport/clock.h"
#include "reports/outcome.h"

namespace pipecheck::conformance {

class Trial;

struct Case {
  std::string_view id;        // Words and hyphens, with no dot. Ids never change.
  Side side = Side::kTarget;  // Who is judged.
  std::string_view summary;
  // The rules that it is meant to exercise. The monitor judges all others as well.
  std::vector<const Rule*> rules;
  Duration usual_length;  // Long cases are started first.
  std::function<void(Trial&)> run;
  bool harmful = false;  // It may kill an implementation that is not robust.
  bool needs_adapter = false;
  bool on_demand = false;  // An option has added it to the run.
};

// The cases that judge `side`, in a fixed order.
const std::vector<Case>& CasesFor(Side side);
// The rules that they list, in the order of the specification.
std::vector<const Rule*> RulesFor(Side side);

inline constexpr const char* kEndedEarly =
    "the program ended before the case was over; make it loop until it is stopped";

// Why a rule is skipped that the subject may well have broken, out of sight.
inline constexpr const char* kEndUnseen =
    "it did not connect again, and whether it still runs can't be seen from here";
inline constexpr const char* kEndUnexplained =
    "the program went away, and whether it crashed or had finished can't be seen from here";

// No case takes longer than this, times the timeout scale if that is over 1, after Subject::Start
// has returned.
inline constexpr Duration kCaseLimit = std::chrono::seconds(60);

struct CaseOptions {
  double timeout_scale = 1;
};

// Starts the subject, runs the case and stops the subject. NoVerdict becomes Outcome::error.
reports::Outcome RunCase(const Case& test_case, Subject& subject, Clock& clock,
                         const CaseOptions& options = {});

}  // namespace pipecheck::conformance
