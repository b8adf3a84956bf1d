// A case plays the other side to provoke behaviour. Each is defined once, and runs the same way
// against a process and inside GoogleTest.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "conformance/generator/covering_array.h"
#include "conformance/player/case_options.h"
#include "conformance/rules/rule.h"
#include "conformance/walk/script.h"
#include "pipecheck/transport/clock.h"
#include "process/subject/subject.h"
#include "reports/verdict/report.h"

namespace pipecheck::conformance {

namespace scenario {
struct Scenario;
}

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
  // The rows that its walk plays: of all pairs of values, or in a soak of all triples.
  std::function<std::vector<Row>(bool soak)> rows{};
  // Judges the last counter directory further, if there was one.
  std::function<void(const std::optional<CounterDirectory>&, reports::Outcome&)> review{};
  std::string_view source{};  // The text of its scenario, if it is written as one.
  std::shared_ptr<const scenario::Scenario> scenario{};  // Only a user's.
};

// The cases that judge `side`, in a fixed order.
const std::vector<Case>& CasesFor(Side side);
// Ids that an earlier release had. Generated cases do their work now.
inline constexpr std::array kRetiredCases{
    "select-and-command",      "values-ledger-1",         "values-ledger-2",
    "values-stalled",          "host-values-replaced",    "host-values-big-endian",
    "host-values-joined",      "host-values-two-targets", "host-records-reordered",
    "host-records-big-endian", "host-messages-wide",      "host-messages-big-endian",
    "host-messages-short"};

// Its one rule is the scenario's own.
Case CaseOf(const std::shared_ptr<const scenario::Scenario>& scenario);
// The rules that they list, in the order of the specification.
std::vector<const Rule*> RulesFor(Side side);

// The object id of the job whose captures a target without an adapter can show.
inline constexpr std::uint64_t kJobToRun = 4096;

struct CaseResult {
  reports::Outcome outcome{};
  Walk walk{};          // What was played, if there are findings.
  std::string steps{};  // Which steps of the case's walk those are, unless they are all.
};

// Skips those of the case's rules that its walk did not get to, for that reason if there is one,
// and marks the case as unfinished if the reason means that.
void SkipTheRest(const Case& test_case, const reports::Reason& reason, reports::Outcome& outcome);

// Starts the subject, runs the case and stops the subject. NoVerdict becomes Outcome::error.
CaseResult RunCase(const Case& test_case, process::Subject& subject, Clock& clock,
                   const CaseOptions& options = {});

}  // namespace pipecheck::conformance
