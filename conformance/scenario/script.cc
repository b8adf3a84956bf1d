// Makes a scenario's walk, with the same builders as any other case.

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "conformance/scenario/scenario.h"
#include "conformance/walk/host_walk_builder.h"
#include "conformance/walk/walk_builder.h"

namespace pipecheck::conformance::scenario {
namespace {

// A user's scenario is played in full, however slow the program is.
constexpr Duration kNoHurry = tolerance::kCase.usual;

// No reason if the target has it.
Reason WhyLacking(Need need, const WalkBuilder& walk) {
  using enum PacketType;
  const auto unless_obeyed = [&](PacketType type, const Reason& reason) {
    return walk.Obeys(type) ? Reason{} : reason;
  };
  const auto unless_listed = [&](PacketType type) {
    return unless_obeyed(type, {Cause::kUnlistedCommand, fmt::format("0/{}", IdOf(type))});
  };
  switch (need) {
    case Need::kCounters:
      if (walk.Uids(1).empty()) return Cause::kNoCounters;
      [[fallthrough]];
    case Need::kSelect:
      return unless_obeyed(kPeriodicSelection, Cause::kNoSelections);
    case Need::kTimeline:
      return walk.facts().has_timeline ? Reason{} : Cause::kNoTimeline;
    case Need::kSelectJob:
      return unless_obeyed(kJobSelection, Cause::kNoJobs);
    case Need::kRequestDirectory:
      return unless_listed(kDirectoryRequest);
    case Need::kActivateTimeline:
      return unless_listed(kActivateTimeline);
    case Need::kDeactivateTimeline:
      break;
  }
  return unless_listed(kDeactivateTimeline);
}

Packet CommandOf(const Entry& entry, WalkBuilder& walk) {
  if (!entry.any) return *entry.command;
  const bool periodic = std::holds_alternative<PeriodicSelection>(*entry.command);
  std::vector<Uid> uids = periodic ? walk.RequireUids(*entry.any) : walk.Uids(*entry.any);
  if (entry.usual_period) return WalkBuilder::Selection(std::move(uids));
  return WithUids(*entry.command, std::move(uids));
}

Step LastStep() {
  return {ScenarioStep{std::make_shared<const Task>(Task{LastTask{}})}, Wait::kNothing};
}

// The player learns the target's counters only if it waits for them.
bool AwaitsDirectory(const std::vector<Entry>& entries, std::size_t index) {
  const Step& step = entries[index].step;
  return step.handshake && step.wait >= Wait::kReplies &&
         (index + 1 == entries.size() || !entries[index + 1].step.joined());
}

void WriteForTarget(const Scenario& scenario, bool built_in, WalkBuilder& walk) {
  if (!built_in) walk.LeaveTallyOut();
  for (std::size_t index = 0; index < scenario.entries.size(); ++index) {
    const Entry& entry = scenario.entries[index];
    for (const Need need : entry.required) {
      const Reason lack = WhyLacking(need, walk);
      walk.Require(!lack, lack);
    }
    if (!entry.required.empty() || (entry.condition && WhyLacking(*entry.condition, walk)))
      continue;
    Step step = entry.step;
    if (entry.command)
      step.send().Replace(Encoder(walk.facts().order).Encode(CommandOf(entry, walk), entry.layout));
    if (AwaitsDirectory(scenario.entries, index)) {
      walk.Acknowledge(step.cuts());
    } else if (const auto* const pause = step.As<PauseStep>()) {
      walk.Pause(pause->length, step.wait).line = step.line;
    } else {
      walk.Add(std::move(step));
    }
  }
}

// The builder has written the first acknowledgement in its usual way.
void RestoreAcknowledgement(const Scenario& scenario, Walk& walk) {
  const auto written = std::ranges::find(walk.steps, true, &Step::handshake);
  const auto given =
      std::ranges::find_if(scenario.entries, [](const Entry& each) { return each.step.handshake; });
  if (written == walk.steps.end() || given == scenario.entries.end()) return;
  Step step = given->step;
  step.number = written->number;
  step.send().bytes = written->bytes();
  *written = std::move(step);
}

}  // namespace

Script ScriptOf(const Scenario& scenario, bool built_in) {
  const bool target = scenario.side == Side::kTarget;
  const Script script = target ? WalkBuilder::ScriptOf([&scenario, built_in](WalkBuilder& walk) {
    WriteForTarget(scenario, built_in, walk);
  })
                               : HostWalkBuilder::ScriptOf(
                                     [&](HostWalkBuilder& walk) {
                                       for (const Entry& entry : scenario.entries)
                                         walk.Add(entry.step);
                                     },
                                     /*idle=*/scenario.tells_host);
  return [&scenario, script, target, built_in](const TargetFacts& facts) {
    Walk walk = script(facts);
    if (target) RestoreAcknowledgement(scenario, walk);
    if (built_in) {
      for (Step& step : walk.steps) step.line = 0;
      return walk;
    }
    // Without a budget, the player leaves a target's further connections to the walk.
    walk.budget = target && scenario.several_connections ? 0s : kNoHurry;
    if (walk.cut_short) return walk;
    Step& last = walk.steps.emplace_back(LastStep());
    last.number = static_cast<std::uint32_t>(walk.steps.size() - 1);
    if (last.number > 0) last.connection = walk.steps[last.number - 1].connection;
    return walk;
  };
}

}  // namespace pipecheck::conformance::scenario
