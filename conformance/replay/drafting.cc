#include "conformance/replay/drafting.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "conformance/player/diagnoser.h"
#include "conformance/replay/walk_file.h"
#include "reference/wire/decoder.h"
#include "reports/verdict/verdict.h"
#include "reports/wording.h"

namespace pipecheck::conformance {
namespace {

// A walk file does not say which steps a session can't do without.
void MarkHandshakes(Walk& walk) {
  std::map<std::uint32_t, int> sent;
  for (Step& step : walk.steps) {
    if (step.Is<ConnectStep>()) sent.erase(step.connection);
    if (walk.program == Side::kTarget) continue;
    const int earlier = step.Is<SendStep>() ? sent[step.connection]++ : 0;
    const bool greets = step.Is<SendStep>() && earlier < 2 && !step.send().faulty;
    step.handshake = step.handshake || step.Is<ConnectStep>() || greets;
  }
}

std::vector<std::string> RulesBrokenIn(const reports::Outcome& outcome) {
  std::vector<std::string> ids(outcome.findings.size());
  std::ranges::transform(outcome.findings, ids.begin(), &reports::Finding::rule);
  return ids;
}

std::optional<CounterDirectory> LastDirectoryIn(const trace::Conversation& conversation) {
  std::optional<CounterDirectory> last;
  std::map<std::uint32_t, Framer> framers;
  for (const trace::Chunk& chunk : conversation) {
    if (chunk.sender != Side::kTarget) continue;
    Framer& framer = framers[chunk.connection];
    framer.Feed(chunk.bytes);
    while (const std::optional<Frame> frame = framer.Next()) {
      if (frame->type != PacketType::kCounterDirectory) continue;
      Defects unwanted;
      Packet packet = Decoder(Side::kTarget).Decode(*frame, unwanted);
      if (auto* const directory = std::get_if<CounterDirectory>(&packet))
        last = std::move(*directory);
    }
  }
  return last;
}

// A recording has a pause before each write, to the nanosecond.
void TidyPauses(Walk& walk) {
  std::vector<Step> steps;
  for (Step& step : walk.steps) {
    auto* const pause = step.As<PauseStep>();
    auto* const before = steps.empty() ? nullptr : steps.back().As<PauseStep>();
    if (pause != nullptr && pause->length > 1ms)
      pause->length = std::chrono::round<std::chrono::milliseconds>(pause->length);
    const bool is_recorded = pause != nullptr && step.wait == Wait::kNothing;
    if (is_recorded && pause->length < 1ms) continue;
    if (is_recorded && before != nullptr) {
      before->length += pause->length;
    } else {
      steps.push_back(std::move(step));
    }
  }
  walk.steps = std::move(steps);
}

}  // namespace

const Rule* ChooseRule(const std::vector<std::string>& broken, const std::string& wanted) {
  std::vector<const Rule*> rules;
  for (const std::string& id : broken) {
    if (const Rule* const rule = FindRule(id)) rules.push_back(rule);
  }
  const auto best = std::ranges::min_element(rules, {}, [&](const Rule* rule) {
    return std::pair(!reports::MatchesGlob(wanted, std::string(rule->id)), rule->level);
  });
  return best != rules.end() ? *best : nullptr;
}

reports::Outcome PlayAndShrink(const ReplayInput& input, const std::string& wanted,
                               process::Subject& subject, Clock& clock,
                               const CaseOptions& options) {
  constexpr Duration kShrinkingTime = 30s;
  Walk walk = input.walk;
  MarkHandshakes(walk);
  Diagnoser diagnoser(walk.program, subject, clock, options,
                      {.adapter = std::ranges::any_of(walk.steps, &Step::Is<RequestStep>),
                       .keeps_conversation = true});
  WalkResult result = diagnoser.Run(ScriptOf(walk));
  const Rule* const stored = ChooseRule(input.broken_rules, wanted);
  const Rule* const rule = ChooseRule(RulesBrokenIn(result.outcome),
                                      stored != nullptr ? std::string(stored->id) : wanted);
  if (rule != nullptr && (stored == nullptr || rule == stored) && result.outcome.error.empty() &&
      result.playback.faults.contains(std::string(rule->id))) {
    std::optional<WalkResult> shorter =
        diagnoser.Shrink(result, std::string(rule->id), options.patience()(Window{kShrinkingTime}));
    if (shorter) result = std::move(*shorter);
    walk = result.playback.walk;
  }
  result.outcome.walk = WalkToLines(walk);
  return std::move(result.outcome);
}

scenario::Draft DraftOf(const ReplayInput& input, const std::string& source,
                        const std::string& wanted, const reports::Outcome* played) {
  scenario::Draft draft{input.walk, "The session of " + source};
  draft.comments.push_back(fmt::format("Written by pipecheck scenario from {}{}.", source,
                                       input.case_id.empty() ? "" : ", case " + input.case_id));
  const Rule* rule = ChooseRule(input.broken_rules, wanted);
  if (played != nullptr) {
    std::string lines;
    for (const std::string& line : played->walk) lines += line + "\n";
    draft.walk = ReadWalk(lines);
    draft.directory = LastDirectoryIn(played->conversation);
    if (rule == nullptr) rule = ChooseRule(RulesBrokenIn(*played), wanted);
  }
  if (std::optional<CounterDirectory> stored = LastDirectoryIn(input.recording))
    draft.directory = std::move(stored);
  TidyPauses(draft.walk);
  if (rule == nullptr) {
    draft.comments.emplace_back("It has no expectation yet. Add what should happen, such as:");
    draft.comments.emplace_back(draft.walk.program == Side::kHost
                                    ? "  - expect: {command: grep NAME what-the-host-writes.csv}"
                                    : "  - expect: {counter: CATEGORY/NAME, total: {min: 1}}");
    return draft;
  }
  draft.title = rule->text;
  draft.rules = {std::string(rule->id)};
  if (played == nullptr) return draft;
  const auto finding = std::ranges::find(played->findings, rule->id, &reports::Finding::rule);
  draft.harmful = finding != played->findings.end() && IsDeath(finding->symptom);
  draft.comments.push_back(
      finding != played->findings.end()
          ? reports::Sentence(*finding)
          : "The program kept the rule this time, so the steps are not shrunk.");
  return draft;
}

}  // namespace pipecheck::conformance
