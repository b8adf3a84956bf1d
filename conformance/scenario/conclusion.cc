#include "conformance/scenario/conclusion.h"

#include <algorithm>

#include <fmt/format.h>

namespace pipecheck::conformance::scenario {
namespace {

// Of the last of the scenario's own steps among so many. 0 if there is none.
std::uint32_t LineAfter(const std::vector<Step>& steps, std::size_t count) {
  for (count = std::min(count, steps.size()); count > 0; --count) {
    if (steps[count - 1].line != 0) return steps[count - 1].line;
  }
  return 0;
}

void AddLines(const Scenario& scenario, WalkResult& result) {
  for (reports::Finding& finding : result.outcome.findings) {
    const auto fault = result.playback.faults.find(finding.rule);
    if (finding.rule == scenario.rule_id || fault == result.playback.faults.end()) continue;
    if (const std::uint32_t line = LineAfter(result.playback.walk.steps, fault->second.steps))
      finding.context.insert(0, scenario.Where(line) + (finding.context.empty() ? "" : ": "));
  }
}

bool IsBroken(const reports::Outcome& outcome, std::string_view rule) {
  return std::ranges::count(outcome.findings, rule, &reports::Finding::rule) != 0;
}

Reason WhyNotPlayed(const Scenario& scenario, const WalkResult& result) {
  const reports::Outcome& outcome = result.outcome;
  if (!outcome.error.empty()) return Cause::kNoVerdict;
  if (outcome.skipped.contains(scenario.rule_id)) return outcome.skipped.at(scenario.rule_id);
  if (outcome.unfinished) return outcome.unfinished;
  const std::vector<Step>& steps = result.playback.walk.steps;
  const bool all_judged = result.playback.expectations_judged >= scenario.expectations.size();
  // A program may end a session that has had a malformed packet.
  if (all_judged && result.abandoned.cause == Cause::kClosedAsItMay) return {};
  if (result.abandoned) return result.abandoned;
  const bool got_there =
      !steps.empty() && (TaskOf<LastTask>(steps.back()) != nullptr || steps.back().Is<EndStep>());
  if (got_there && all_judged && steps.back().number + 1 == steps.size()) return {};
  const bool lacks_connection = !steps.empty() && steps.back().Is<ConnectStep>();
  return {Cause::kScenario,
          fmt::format("{}: {}", scenario.Where(std::max(LineAfter(steps, steps.size()), 1U)),
                      lacks_connection ? "The target did not connect again"
                                       : "Not all steps could be played")};
}

Reason WhyRulesAreUnproven(const Scenario& scenario, const reports::Outcome& outcome) {
  for (const Rule* rule : scenario.rules) {
    const std::string id(rule->id);
    if (IsBroken(outcome, id)) return {Cause::kAfterRule, id};
    // Such a rule is in an outcome only if it is broken.
    if (outcome.exercised.contains(id) || rule->needs == Needs::kSanitizer) continue;
    return {
        Cause::kScenario,
        fmt::format("{} lists the rule {}, which its steps did not test{}", scenario.path, id,
                    outcome.skipped.contains(id) ? ": " + WordsOf(outcome.skipped.at(id)) : "")};
  }
  return {};
}

}  // namespace

void Conclude(const Scenario& scenario, WalkResult& result) {
  reports::Outcome& outcome = result.outcome;
  AddLines(scenario, result);
  // A rule that would only draw a warning binds the scenario that lists it.
  for (const Rule* rule : scenario.rules) {
    const auto found = std::ranges::find(outcome.findings, rule->id, &reports::Finding::rule);
    if (found == outcome.findings.end() || rule->level == reports::Level::kMust) continue;
    reports::Finding own = *found;
    own.rule = scenario.rule_id;
    own.hint = fmt::format("The scenario lists {}, and this breaks it.", rule->id);
    outcome.findings.push_back(std::move(own));
  }
  Reason why = WhyNotPlayed(scenario, result);
  if (!why) why = WhyRulesAreUnproven(scenario, outcome);
  if (why && !IsBroken(outcome, scenario.rule_id))
    return CannotTell(scenario.rule_id, why, outcome);
  outcome.exercised.insert(scenario.rule_id);
  outcome.skipped.erase(scenario.rule_id);
}

}  // namespace pipecheck::conformance::scenario
