// Runs a case: plays its walk, and shrinks it if it is long and fails.

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "conformance/cases/case_lists.h"
#include "conformance/player/diagnoser.h"
#include "conformance/scenario/conclusion.h"
#include "conformance/scenario/files.h"
#include "conformance/scenario/stage.h"
#include "reports/verdict/verdict.h"

namespace pipecheck::conformance {
namespace {

std::string Tell(const Walk& walk, std::size_t steps_before) {
  constexpr std::size_t kMostShown = 10;
  const std::string count =
      fmt::format("{} steps, shrunk from {}", walk.steps.size(), steps_before);
  if (walk.steps.size() > kMostShown) return " The walk has " + count + ".";
  std::vector<std::string> steps;
  steps.reserve(walk.steps.size());
  std::vector<std::uint32_t> targets;
  for (const Step& step : walk.steps) {
    steps.push_back(Describe(step, walk));
    if (walk.program == Side::kTarget || !step.on_connection()) continue;
    if (std::ranges::count(targets, step.connection) == 0) targets.push_back(step.connection);
    const auto target = std::ranges::find(targets, step.connection) - targets.begin() + 1;
    steps.back() = fmt::format("target {}: {}", target, steps.back());
  }
  return fmt::format(" The walk ({}): {}.", count, fmt::join(steps, "; "));
}

void NoteEpisodes(const std::vector<Row>& rows, const std::vector<EpisodeMark>& marks,
                  WalkResult& result) {
  const std::vector<Step>& begun = result.playback.walk.steps;
  // A step that was begun has been finished, unless the walk ended in it.
  const std::size_t finished = begun.empty() ? 0 : begun.back().number + (result.abandoned ? 0 : 1);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const bool played = i < marks.size() && marks[i].end < finished;
    result.outcome.episodes.push_back(
        {rows[i].Words(), played ? marks[i].played : std::vector<std::string>{}});
  }
}

// A long walk that fails is replaced by the fewest of its steps that do.
void Shrink(Diagnoser& diagnoser, WalkResult& result, std::string_view case_id,
            const CaseOptions& options, CaseResult& shrunk) {
  const auto fails_the_run = [&](const reports::Finding& finding) {
    return Weigh(finding, FindRule(finding.rule)->level, case_id, options.policy) ==
           reports::Status::kFail;
  };
  const auto first = std::ranges::find_if(result.outcome.findings, fails_the_run);
  if (first == result.outcome.findings.end()) return;
  const std::string rule = first->rule;
  const std::size_t steps_before = result.playback.faults.at(rule).steps;
  const Duration time = Patience{options.timeout_scale}(tolerance::kShrinking);
  std::optional<WalkResult> shorter = diagnoser.Shrink(result, rule, time);
  if (!shorter) return;
  // The other findings are repeated by the whole walk, so they keep it.
  const bool alone =
      std::ranges::all_of(result.outcome.findings, [&](const reports::Finding& finding) {
        return shorter->playback.faults.contains(finding.rule) || !fails_the_run(finding);
      });
  const std::string told = Tell(shorter->playback.walk, steps_before);
  if (alone) {
    shrunk.steps = NumbersOf(shorter->playback.walk);
    for (reports::Finding& finding : result.outcome.findings) {
      const auto same =
          std::ranges::find(shorter->outcome.findings, finding.rule, &reports::Finding::rule);
      if (same != shorter->outcome.findings.end()) {
        finding = *same;
      } else {
        finding.place.reset();  // It is in a conversation that the report does not hold.
      }
    }
    result.outcome.conversation = std::move(shorter->outcome.conversation);
    result.outcome.conversation_cut = shorter->outcome.conversation_cut;
    result.outcome.stderr_tail = shorter->outcome.stderr_tail;
    result.playback.walk = shorter->playback.walk;
  }
  std::ranges::find(result.outcome.findings, rule, &reports::Finding::rule)->context += told;
}

}  // namespace

Case PlainWalk(std::string_view id, std::string_view summary, std::vector<const Rule*> rules,
               std::function<void(WalkBuilder&)> write, Duration length) {
  return {.id = id,
          .summary = summary,
          .rules = std::move(rules),
          .usual_length = length,
          .script = WalkBuilder::ScriptOf(std::move(write))};
}

Case HarmfulWalk(std::string_view id, std::string_view summary, std::vector<const Rule*> rules,
                 std::function<void(WalkBuilder&)> write, Duration length) {
  Case test_case = PlainWalk(id, summary, std::move(rules), std::move(write), length);
  test_case.harmful = true;
  return test_case;
}

Case ScenarioWalk(std::string_view id) {
  const scenario::Scenario& written = scenario::BuiltInScenario(id);
  return {.id = id,
          .summary = written.title,
          .rules = written.rules,
          .usual_length = written.usual_length,
          .script = scenario::ScriptOf(written, /*built_in=*/true),
          .harmful = written.harmful,
          .source = written.text};
}

Case CaseOf(const std::shared_ptr<const scenario::Scenario>& scenario) {
  return {.id = scenario->case_id,
          .side = scenario->side,
          .summary = scenario->title,
          .rules = {&scenario->rule},
          .usual_length = scenario->usual_length,
          .script = scenario::ScriptOf(*scenario, /*built_in=*/false),
          .harmful = scenario->harmful,
          .needs_adapter = scenario->adapter_line != 0,
          .source = scenario->text,
          .scenario = scenario};
}

void SkipTheRest(const Case& test_case, const Reason& reason, reports::Outcome& outcome) {
  using enum reports::Effect;
  if (!reason) return;
  const bool unexplained = reason.effect() == kStopped && outcome.findings.empty();
  if (reason.effect() == kUnfinished || reason.effect() == kLeftOut || unexplained)
    outcome.unfinished = reason;
  for (const Rule* rule : test_case.rules) {
    if (!outcome.exercised.contains(std::string(rule->id)))
      outcome.skipped.emplace(rule->id, reason);
  }
}

CaseResult RunCase(const Case& test_case, process::Subject& subject, Clock& clock,
                   const CaseOptions& options) {
  std::vector<EpisodeMark> marks;
  const Script script = [&](const TargetFacts& facts) {
    Walk walk = test_case.script(facts);
    marks = walk.episodes;
    if (!options.steps.empty()) KeepNumbers(walk, options.steps);
    return walk;
  };
  Diagnoser diagnoser(
      test_case.side, subject, clock, options,
      {.adapter = test_case.needs_adapter,
       .is_long = test_case.generated,
       .soak = options.soak,
       .scenario = test_case.scenario ? scenario::StageOf(*test_case.scenario) : nullptr});
  const bool used = subject.observable().used;
  WalkResult result = used               ? diagnoser.RunOnce(script)
                      : options.debugged ? diagnoser.RunDebugged(script)
                                         : diagnoser.Run(script);
  if (used && result.playback.events_stopped)
    CannotTell(rules::kEventsFlow.id, Cause::kEventsStopped, result.outcome);
  CaseResult whole{.steps = options.steps};
  reports::Outcome& outcome = result.outcome;
  if (test_case.rows && options.steps.empty())
    NoteEpisodes(test_case.rows(options.soak > 0s), marks, result);
  if (test_case.scenario) scenario::Conclude(*test_case.scenario, result);
  if (outcome.error.empty() && test_case.review)
    test_case.review(result.playback.directory, outcome);
  if (test_case.generated && options.shrinks && !options.debugged && options.steps.empty() &&
      outcome.error.empty() && subject.observable().fresh && !used)
    Shrink(diagnoser, result, test_case.id, options, whole);

  SkipTheRest(test_case, result.abandoned, outcome);
  for (const Rule* rule : test_case.rules) {
    const std::string id(rule->id);
    if (outcome.exercised.contains(id)) continue;
    if (id.starts_with("timeline.") && result.playback.events.size() < tolerance::kSteadyArrivals) {
      outcome.skipped.emplace(
          id, result.playback.has_timeline ? Cause::kNoSteadyEvents : Cause::kNoTimeline);
    }
    if (rule == &rules::kFreesResources || rule == &rules::kSteadyMemory || rule == &rules::kRests)
      outcome.skipped.emplace(id, outcome.depth ? Cause::kTooSlow : Cause::kNoOccasion);
    if (rule == &rules::kValuesJob)
      outcome.skipped.emplace(id, Reason{Cause::kNoJobCaptured, std::to_string(kJobToRun)});
  }
  // Each figure is reported by one case only.
  std::erase_if(outcome.measurements,
                [&](const reports::Measurement& each) { return each.name != test_case.measures; });
  outcome.case_id = test_case.id;
  if (!outcome.findings.empty()) whole.walk = std::move(result.playback.walk);
  whole.outcome = std::move(outcome);
  return whole;
}

}  // namespace pipecheck::conformance
