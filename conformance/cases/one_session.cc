#include "conformance/cases/one_session.h"

#include <algorithm>

#include "conformance/player/diagnoser.h"
#include "conformance/walk/walk_builder.h"

namespace pipecheck::conformance {
namespace {

struct SessionPart {
  const Case* test_case;
  std::size_t end;  // Of its steps in the joined walk.
  Reason cut_short;
};

bool CanFollowAnother(const Walk& walk, const Step& acknowledgement) {
  return !walk.steps.empty() && walk.steps.front() == acknowledgement &&
         (walk.steps.size() == 1 || !walk.steps[1].joined());
}

void JoinWalks(std::span<const Case* const> cases, WalkBuilder& joined,
               std::vector<SessionPart>& parts) {
  parts.clear();
  joined.Acknowledge();
  joined.set_budget(1h);
  const Step acknowledgement = joined.steps().front();
  for (const Case* test_case : cases) {
    if (test_case->scenario) continue;  // Its expectations are about a session of its own.
    const Walk walk = test_case->script(joined.facts());
    if (test_case->harmful || !CanFollowAnother(walk, acknowledgement)) continue;
    if (joined.steps().size() > 1 && walk.steps.size() > 1) {
      joined.SendIfObeyed(PeriodicSelection{.empty = true});
    }
    for (const Step& step : std::span(walk.steps).subspan(1)) joined.Add(step);
    parts.push_back({test_case, joined.steps().size(), walk.cut_short});
  }
}

}  // namespace

std::vector<reports::Outcome> RunInOneSession(std::span<const Case* const> cases,
                                              process::Subject& subject, Clock& clock,
                                              const CaseOptions& options) {
  std::vector<SessionPart> parts;
  const WalkResult result =
      Diagnoser(Side::kTarget, subject, clock, options, {.soak = options.soak})
          .Run(WalkBuilder::ScriptOf([&](WalkBuilder& walk) { JoinWalks(cases, walk, parts); }));
  reports::Outcome whole = result.outcome;
  if (parts.empty()) parts.push_back({cases.front(), SIZE_MAX, {}});
  whole.case_id = parts.front().test_case->id;
  if (!whole.error.empty()) return {whole};
  whole.measurements.clear();  // Each figure is meant to come from a session of its own.
  for (const reports::Finding& finding : whole.findings) whole.exercised.erase(finding.rule);

  std::vector<reports::Outcome> outcomes;
  const std::size_t begun = result.playback.walk.steps.size();
  std::vector<reports::Finding> left = std::exchange(whole.findings, {});
  for (const SessionPart& part : parts) {
    const bool last = &part == &parts.back() || (part.end >= begun && result.abandoned);
    reports::Outcome& outcome = outcomes.emplace_back(whole);
    outcome.case_id = part.test_case->id;
    std::erase_if(left, [&](const reports::Finding& finding) {
      const auto fault = result.playback.faults.find(finding.rule);
      if (!last && fault != result.playback.faults.end() && fault->second.steps > part.end)
        return false;
      outcome.findings.push_back(finding);
      outcome.exercised.insert(finding.rule);
      return true;
    });
    if (part.test_case->review) part.test_case->review(result.playback.directory, outcome);
    SkipTheRest(*part.test_case, part.cut_short, outcome);
    if (!last) continue;
    SkipTheRest(*part.test_case, result.abandoned, outcome);
    break;
  }
  return outcomes;
}

}  // namespace pipecheck::conformance
