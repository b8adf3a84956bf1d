#include "conformance/cases/diagnoser.h"

#include <algorithm>

#include <fmt/format.h>

#include "conformance/cases/host_walk_builder.h"
#include "conformance/cases/walk_builder.h"
#include "conformance/model/shrink.h"
#include "conformance/monitor/describe.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

// An exit with status 0 is a failure only if it comes in as many more runs of the same walk.
constexpr int kRepeatsOfAnExit = 3;

bool IsLoss(const Fault& fault) { return IsLoss(fault.symptom); }

// Any such finding about the rule is one that a busy machine can cause.
bool RestsOnTime(const reports::Outcome& outcome, const std::string& rule) {
  return std::ranges::all_of(outcome.findings, [&](const reports::Finding& finding) {
    return finding.rule != rule || finding.symptom == Symptom::kTiming;
  });
}

// How long a control run lasts. The time that a program's work takes varies from run to run.
Duration LengthOfControl(const Playback& playback) {
  return playback.end_unexplained ? 2 * playback.lost_after + 1s : playback.lost_after + 200ms;
}

// The rule that this symptom breaks after that provocation.
const Rule& ProvokedRule(const Fault& fault, const Provocation& cause) {
  if (IsDeath(fault.symptom)) return *cause.death;
  if (fault.symptom == Symptom::kHangUp)
    return cause.hang_up != nullptr ? *cause.hang_up : *fault.by_itself;
  return fault.symptom == Symptom::kBytes && cause.act == Act::kLateAck ? kLateAckStructure
                                                                        : *cause.failure;
}

// One plain target, which then does nothing.
Walk IdleWalk(Duration length, bool directory = true) {
  return HostWalkBuilder::WalkOf([&](HostWalkBuilder& walk) {
    TargetSteps target = walk.Connect();
    target.Greet();
    if (directory) target.Send(PlainDirectory());
    walk.Pause(length);
  });
}

Walk FirstSteps(Walk walk, std::size_t count) {
  walk.steps.resize(std::min(count, walk.steps.size()));
  return walk;
}

void Remove(WalkResult& result, const std::string& rule) {
  std::erase_if(result.outcome.findings,
                [&](const reports::Finding& finding) { return finding.rule == rule; });
  result.outcome.excused.insert(rule);
  result.playback.faults.erase(rule);
}

// Moves what was found about one rule to another.
void Refile(WalkResult& result, const std::string& from, const Rule& to,
            const std::optional<Provocation>& cause) {
  const std::string id(to.id);
  reports::Outcome& outcome = result.outcome;
  for (reports::Finding& finding : outcome.findings) {
    if (finding.rule != from) continue;
    finding.rule = id;
    if (!cause) continue;
    finding.context = cause->context;
    if (cause->place && IsLoss(result.playback.faults.at(from))) finding.place = cause->place;
  }
  outcome.exercised.insert(id);
  outcome.skipped.erase(id);
  if (from == id) return;
  outcome.exercised.erase(from);
  outcome.skipped[from] = StoppedBy(id);
  if (result.abandoned == StoppedBy(from)) result.abandoned = StoppedBy(id);
  auto fault = result.playback.faults.extract(from);
  fault.key() = id;
  result.playback.faults.insert(std::move(fault));
}

// Whether events came all through that time, with no gap of a quarter of the lull.
bool EventsFlowed(const Playback& playback, Duration from, std::pair<Duration, Duration> lull) {
  const Duration longest = (lull.second - lull.first) / 4;
  for (const Duration time : playback.events) {
    if (time > from + longest) return false;
    from = std::max(from, time);
    if (from + longest >= lull.second) return true;
  }
  return false;
}

}  // namespace

const Fault* SameFault(const Playback& playback, const Fault& wanted) {
  for (const auto& [rule, fault] : playback.faults) {
    if (IsLoss(wanted) ? fault.symptom == wanted.symptom
                       : fault.by_itself == wanted.by_itself && !IsLoss(fault))
      return &fault;
  }
  return nullptr;
}

WalkResult Diagnoser::Trying(const Script& script, const CaseOptions& options) {
  CaseRun run(program_, subject_, clock_, options);
  const auto play = program_ == Side::kTarget ? PlayAgainstTarget : PlayAgainstHost;
  WalkResult result{.playback = play(run, script, play_)};
  result.abandoned = run.abandoned();
  if (play_.keeps_conversation) run.KeepConversation();
  run.findings().outcome().stderr_tail = subject_.stderr_tail();
  const Rule& of_sanitizers =
      program_ == Side::kTarget ? kNoSanitizerReport : kHostNoSanitizerReport;
  if (AddSanitizerReport(of_sanitizers, subject_.sanitizer_report(), run.findings().outcome())) {
    result.playback.faults[std::string(of_sanitizers.id)] = {
        Symptom::kBytes, &of_sanitizers, {}, result.playback.walk.steps.size()};
  }
  result.outcome = run.TakeOutcome();
  std::erase_if(result.playback.faults, [&](const auto& entry) {
    return std::ranges::count(result.outcome.findings, entry.first, &reports::Finding::rule) == 0;
  });
  return result;
}

WalkResult Diagnoser::RunOnce(const Script& script) {
  WalkResult result = Trying(script, options_);
  for (const auto& [rule, fault] : std::map(result.playback.faults)) {
    if (fault.provocation)
      Refile(result, rule, ProvokedRule(fault, *fault.provocation), fault.provocation);
  }
  return result;
}

WalkResult Diagnoser::RunDebugged(const Script& script) {
  WalkResult result = RunOnce(script);
  for (const auto& [rule, fault] : std::map(result.playback.faults)) {
    if (fault.symptom == Symptom::kExit) TakeAsFinished(result, rule);
  }
  return result;
}

std::optional<Provocation> Diagnoser::Resolve(const WalkResult& result, const Fault& fault,
                                              int depth) {
  constexpr int kMostProvocations = 6;
  if (!fault.provocation) return std::nullopt;
  if (depth == kMostProvocations)
    return fault.symptom == Symptom::kExit ? std::nullopt : fault.provocation;
  // A cut can be taken out alone, but a packet only with its cuts.
  const Provocation& cause = fault.cut ? *fault.cut : *fault.provocation;
  Walk plain = Without(cause, FirstSteps(result.playback.walk, fault.steps));
  plain.cut_short = {};
  PlayOptions longer = play_;
  longer.at_least = IsLoss(fault) ? LengthOfControl(result.playback) : 0s;
  const WalkResult control =
      Diagnoser(program_, subject_, clock_, options_, longer).Trying(ScriptOf(plain), options_);
  const Fault* const again = SameFault(control.playback, fault);
  if (again == nullptr) return cause;
  std::optional<Provocation> guilty = Resolve(control, *again, depth + 1);
  if (guilty) guilty->place.reset();  // It is in the control's conversation.
  return guilty;
}

std::optional<Provocation> Diagnoser::ResolveOnHost(const WalkResult& result, Fault fault) {
  CaseOptions hurried = options_;
  hurried.patience = std::min(options_.patience, 1s + 4 * result.playback.slowest);
  Walk walk = FirstSteps(result.playback.walk, fault.steps);
  walk.cut_short = {};
  const auto fails = [&](const Walk& control) {
    Playback playback = Trying(ScriptOf(control), hurried).playback;
    const Fault* const again = SameFault(playback, fault);
    if (again == nullptr) return false;
    fault = *again;
    walk = FirstSteps(std::move(playback.walk), fault.steps);
    return true;
  };
  const auto suspects = [&] {
    return HostBlame(walk).Suspects(fault.symptom, *fault.by_itself, walk.steps.size(),
                                    fault.scene);
  };

  // Most faults need only one target, and each further run is then short. A death may show only
  // when the walk has gone on to the next.
  std::vector<std::uint32_t> latest{fault.scene.connection};
  for (auto step = walk.steps.rbegin();
       step != walk.steps.rend() && IsDeath(fault.symptom) && latest.size() < 3; ++step) {
    if (step->on_connection() && std::ranges::count(latest, step->connection) == 0)
      latest.push_back(step->connection);
  }
  for (const std::uint32_t connection : latest) {
    const Scene scene{connection, fault.scene.extra_target};
    const Walk alone = Without(Act::kSeveralTargets, scene, walk);
    if (alone.steps.size() == walk.steps.size() || fails(alone)) break;
  }
  // Any hang-up may leave a command unread by chance. A host that dies of that is tried on purpose.
  const auto hangs_up = [&] {
    return std::ranges::count(walk.steps, Step::Kind::kHangUp, &Step::kind) != 0;
  };
  const auto fails_staying = [&] { return fails(Without(Act::kTargetsInTurn, fault.scene, walk)); };
  if (IsDeath(fault.symptom) && !IsRecording(walk) && hangs_up() && !fails_staying() &&
      fails(HostWalkBuilder::WalkOf(HangUpUnread)) && hangs_up() && !fails_staying()) {
    return suspects().front();
  }
  // Each act that is taken out also makes the walk shorter, which a time limit would look like.
  if (IsLoss(fault) && result.playback.lost_after > 1s) {
    const Playback idle =
        Trying(ScriptOf(IdleWalk(result.playback.lost_after + 500ms)), hurried).playback;
    if (SameFault(idle, fault) != nullptr && idle.lost_after > 1s)
      return Provocation{.death = &kHostKeepsSession, .context = "Kept a valid session open."};
  }
  for (std::optional<Act> cleared;;) {
    std::vector<Provocation> left = suspects();
    std::erase_if(left, [&](const Provocation& each) { return each.act <= cleared; });
    if (left.empty()) return std::nullopt;
    if (!fails(Without(left.front().act, fault.scene, walk))) return left.front();
    cleared = left.front().act;
  }
}

void Diagnoser::Confirm(WalkResult& result) {
  std::size_t steps = 0;
  for (const auto& [rule, fault] : result.playback.faults) {
    if (RestsOnTime(result.outcome, rule)) steps = std::max(steps, fault.steps);
  }
  if (steps == 0) return;
  // A few steps more, because the second run may get there a little later.
  const WalkResult again =
      Trying(ScriptOf(FirstSteps(result.playback.walk, steps + steps / 4)), options_);
  const bool got_there = again.outcome.error.empty() && again.playback.walk.steps.size() >= steps;
  for (const auto& [rule, fault] : std::map(result.playback.faults)) {
    if (!RestsOnTime(result.outcome, rule) || SameFault(again.playback, fault) != nullptr) continue;
    Remove(result, rule);
    if (!got_there) CannotTell(rule, Cause::kUnconfirmed, result.outcome);
  }
}

void Diagnoser::ExplainLull(WalkResult& result) {
  const auto lull = *result.playback.lull;
  const auto left_alone = [&](bool on_late) {
    const Script script = WalkBuilder::ScriptOf([&](WalkBuilder& walk) {
      walk.Acknowledge();
      if (on_late) {
        walk.SendIfObeyed(DeactivateTimeline{});
        walk.Pause(lull.first);
      }
      walk.Send(ActivateTimeline{});
      walk.Pause(on_late ? lull.second - lull.first : lull.second, Step::Wait::kNothing);
      walk.set_budget(lull.second + 5s);
    });
    return EventsFlowed(Trying(script, options_).playback, on_late ? lull.first : 0s, lull);
  };
  // The first shows a command that kills the timeline, the second a limit on how much it reports.
  // A program whose work comes by chance would have to do the same four times.
  for (const bool on_late : {false, true}) {
    if (!left_alone(on_late)) continue;
    const WalkResult again = Trying(ScriptOf(result.playback.walk), options_);
    if (!again.playback.lull || !left_alone(on_late)) break;
    const std::string id(kEventsFlow.id);
    result.outcome.findings.push_back(
        {.rule = id,
         .context =
             fmt::format("The timeline was on, and events had come steadily for the first {}.",
                         Describe(lull.first)),
         .expected = "events to keep coming",
         .actual = fmt::format(
             "None came for {}. A fresh program whose timeline was {} sent them all that time.",
             Describe(lull.second - lull.first), on_late ? "switched on only then" : "left alone"),
         .symptom = Symptom::kSilence});
    result.playback.faults[id] = {
        Symptom::kSilence, &kEventsFlow, {}, result.playback.steps_at_lull};
    return;
  }
}

// Without an exit status, a crash shows only in that a fresh program lives much longer if it is
// left alone, or else in that it followed a provocation.
bool Diagnoser::HadFinished(const WalkResult& result, const Fault& fault) {
  if (!subject_.observable().fresh)
    return !fault.provocation || fault.provocation->act > Act::kStalledTarget;
  const bool target_exited = program_ == Side::kTarget && fault.symptom == Symptom::kExit;
  if (target_exited && !fault.provocation) return true;
  const PlayOptions idle{.at_least = LengthOfControl(result.playback)};
  const Script handshake =
      program_ == Side::kHost
          ? ScriptOf(IdleWalk(idle.at_least, /*directory=*/false))
          : WalkBuilder::ScriptOf([](WalkBuilder& walk) { walk.Acknowledge(); });
  Diagnoser left_alone(program_, subject_, clock_, options_, idle);
  if (left_alone.Trying(handshake, options_).playback.end_unexplained) return true;
  // Its work may take a time that is a matter of chance.
  for (int repeats = 0; target_exited && repeats < kRepeatsOfAnExit; ++repeats) {
    const Playback again = Trying(ScriptOf(result.playback.walk), options_).playback;
    if (SameFault(again, fault) == nullptr) return true;
  }
  return false;
}

void Diagnoser::TakeAsFinished(WalkResult& result, const std::string& rule) {
  const bool exited = result.playback.faults.at(rule).symptom == Symptom::kExit;
  result.abandoned = EndedEarly(program_, options_);
  Remove(result, rule);
  CannotTell(rule, exited ? result.abandoned : Cause::kEndUnexplained, result.outcome);
}

void Diagnoser::FindCause(WalkResult& result, const std::string& rule, const Fault& fault) {
  const bool fresh = subject_.observable().fresh;
  if (program_ == Side::kHost && (fresh || !IsDeath(fault.symptom))) {
    const std::optional<Provocation> cause = ResolveOnHost(result, fault);
    if (cause) Refile(result, rule, *cause->death, cause);
    return;
  }
  const Rule& provoked = ProvokedRule(fault, *fault.provocation);
  const std::optional<Provocation> cause =
      fresh || !IsLoss(fault) ? Resolve(result, fault, 0) : fault.provocation;
  if (fault.symptom == Symptom::kExit && !cause) return TakeAsFinished(result, rule);
  if (fault.symptom == Symptom::kExit && result.playback.others_live && cause->hang_up == nullptr) {
    // A helper that serves one session may end with it.
    Remove(result, rule);
    CannotTell(rule, Cause::kClosedAsItMay, result.outcome);
    CannotTell(cause->death->id, Cause::kHelperEnded, result.outcome);
    result.abandoned = Cause::kClosedAsItMay;
    return;
  }
  const Rule& blamed = cause ? ProvokedRule(fault, *cause) : *fault.by_itself;
  Refile(result, rule, blamed, &blamed == &provoked ? fault.provocation : cause);
  if (&blamed != &provoked) CannotTell(provoked.id, StoppedBy(blamed.id), result.outcome);
}

WalkResult Diagnoser::Run(const Script& script) {
  WalkResult result = Trying(script, options_);
  if (!result.outcome.error.empty()) return result;
  const bool fresh = subject_.observable().fresh;
  Confirm(result);
  for (const auto& [rule, fault] : std::map(result.playback.faults)) {
    if (IsLoss(fault) && result.playback.end_unexplained && HadFinished(result, fault)) {
      TakeAsFinished(result, rule);
    } else if (fault.provocation) {
      FindCause(result, rule, fault);
    }
  }
  if (result.playback.lull && fresh) ExplainLull(result);
  // The events that an adapter is asked for stop when it is not.
  if (result.playback.events_stopped && !play_.adapter)
    CannotTell(kEventsFlow.id, Cause::kEventsStopped, result.outcome);
  return result;
}

std::optional<WalkResult> Diagnoser::Shrink(const WalkResult& result, const std::string& rule,
                                            Duration time) {
  const Fault& fault = result.playback.faults.at(rule);
  const Walk whole = FirstSteps(result.playback.walk, fault.steps);
  if (fault.by_itself == &kEventsFlow) return std::nullopt;  // Each try would take several runs.
  const TimePoint give_up = clock_.Now() + time;
  // In a hurry, an answer gets a fraction of its time. That is good for a search and for no
  // verdict.
  CaseOptions hurried = options_;
  hurried.patience = 1s;
  const Walk shrunk =
      DropSteps(whole, [&](const std::vector<Walk>& candidates) -> std::optional<std::size_t> {
        for (std::size_t i = 0; i < candidates.size() && clock_.Now() < give_up; ++i) {
          if (SameFault(Trying(ScriptOf(candidates[i]), hurried).playback, fault) != nullptr)
            return i;
        }
        return std::nullopt;
      });
  if (shrunk == whole) return std::nullopt;
  WalkResult patient = Run(ScriptOf(shrunk));
  if (!patient.playback.faults.contains(rule)) return std::nullopt;
  return patient;
}

}  // namespace pipecheck::conformance
