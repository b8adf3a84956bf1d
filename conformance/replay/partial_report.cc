#include "conformance/replay/partial_report.h"

#include <algorithm>
#include <string>
#include <utility>

#include "conformance/rules/rules.h"

namespace pipecheck::conformance {

void FillPartialReport(const std::vector<Side>& sides, std::vector<reports::Outcome> outcomes,
                       reports::Report& report) {
  for (const Rule* rule : Catalogue()) {
    const bool met = std::ranges::any_of(outcomes, [&](const reports::Outcome& outcome) {
      return outcome.exercised.contains(std::string(rule->id));
    });
    const bool plain = rule->needs == Needs::kRecording && rule != &rules::kWholeRecording;
    if (met || (plain && std::ranges::count(sides, rule->side) > 0)) {
      report.rules.push_back(Describe(*rule, outcomes));
    }
  }
  for (reports::Outcome& outcome : outcomes) {
    report.cases.push_back({outcome.case_id, "Judges one conversation."});
    if (!outcome.findings.empty()) continue;
    outcome.conversation.clear();
    outcome.conversation_cut = false;
  }
  // A known failure passes only once all cases have run, and this one never does.
  report.cases.push_back({"certification", "Stands for the cases of pipecheck target and host."});
  report.outcomes = std::move(outcomes);
}

}  // namespace pipecheck::conformance
