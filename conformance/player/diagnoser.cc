#include "conformance/player/diagnoser.h"

#include <algorithm>

#include <fmt/format.h>

#include "conformance/blame/host_blame.h"
#include "conformance/monitor/describe.h"
#include "conformance/rules/rules.h"
#include "conformance/walk/host_walk_builder.h"
#include "conformance/walk/shrink.h"
#include "conformance/walk/walk_builder.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

bool IsLoss(const Fault& fault) { return IsLoss(fault.symptom); }

// Any such finding about the rule is one that a busy machine can cause.
bool RestsOnTime(const reports::Outcome& outcome, const std::string& rule) {
  return std::ranges::all_of(outcome.findings, [&](const reports::Finding& finding) {
    return finding.rule != rule || finding.symptom == Symptom::kTiming;
  });
}

// UBSan needs a pipe to see whether it can read an object. Without descriptors, it therefore
// reports valid objects, and may end the program for that.
bool StarvedItsSanitizer(const Walk& walk, const std::string& report) {
  return report.find("object has invalid vptr") != std::string::npos &&
         std::ranges::any_of(walk.steps, &Step::Is<LimitStep>);
}

// How long a control run lasts. The time that a program's work takes varies from run to run.
Duration LengthOfControl(const Playback& playback) {
  return playback.end_unexplained
             ? tolerance::kControlLives * playback.lost_after + tolerance::kFinishMargin
             : playback.lost_after + tolerance::kControlMargin;
}

// The rule that this symptom breaks after that provocation.
const Rule& ProvokedRule(const Fault& fault, const Provocation& cause) {
  return RuleAfter(cause.act, fault.symptom, fault.by_itself);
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
    finding.by_itself = &to == &kStartsAfresh ? result.playback.faults.at(from).by_itself->id : "";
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

// Whether events came all through that time, with no long gap.
bool EventsFlowed(const Playback& playback, Duration from, std::pair<Duration, Duration> lull) {
  const Duration longest = tolerance::kGapInAControl.Of(lull.second - lull.first);
  for (const Duration time : playback.events) {
    if (time > from + longest) return false;
    from = std::max(from, time);
    if (from + longest >= lull.second) return true;
  }
  return false;
}

}  // namespace

const Rule& SanitizerRuleOf(Side program) {
  return program == Side::kTarget ? kNoSanitizerReport : kHostNoSanitizerReport;
}

const Fault* SameFault(const Playback& playback, const Fault& wanted) {
  for (const auto& [rule, fault] : playback.faults) {
    if (IsLoss(wanted) ? fault.symptom == wanted.symptom
                       : fault.by_itself == wanted.by_itself && !IsLoss(fault))
      return &fault;
  }
  return nullptr;
}

WalkResult Diagnoser::PlayOnce(const Script& script, const CaseOptions& options) {
  CaseRun run(program_, subject_, clock_, options);
  const auto play = program_ == Side::kTarget ? PlayAgainstTarget : PlayAgainstHost;
  WalkResult result{.playback = play(run, script, play_)};
  result.abandoned = run.abandoned();
  if (play_.keeps_conversation) run.KeepConversation();
  run.findings().outcome().stderr_tail = subject_.stderr_tail();
  const Rule& of_sanitizers = SanitizerRuleOf(program_);
  const std::string report = subject_.sanitizer_report();
  if (StarvedItsSanitizer(result.playback.walk, report)) {
    std::erase_if(run.findings().outcome().findings,
                  [](const reports::Finding& finding) { return IsLoss(finding.symptom); });
    for (const Rule* rule : {&kHostSurvivesNoDescriptors, &of_sanitizers})
      CannotTell(rule->id, Cause::kSanitizerStarved, run.findings().outcome());
    result.abandoned = Cause::kSanitizerStarved;
  } else if (AddSanitizerReport(of_sanitizers, report, run.findings().outcome())) {
    result.playback.faults[std::string(of_sanitizers.id)] = {Symptom::kBytes, &of_sanitizers,
                                                             result.playback.walk.steps.size()};
  }
  result.outcome = run.TakeOutcome();
  std::erase_if(result.playback.faults, [&](const auto& entry) {
    return std::ranges::count(result.outcome.findings, entry.first, &reports::Finding::rule) == 0;
  });
  return result;
}

WalkResult Diagnoser::Trying(const Script& script, const CaseOptions& options) {
  const Count most = options.debugged || subject_.observable().used ? 1 : tolerance::kFloods;
  WalkResult result = PlayOnce(script, options);
  for (Count plays = 1; plays < most && result.abandoned == Cause::kHeldUp; ++plays) {
    WalkResult again = PlayOnce(script, options);
    const auto came_again = [&](const auto& entry) {
      return again.playback.faults.contains(entry.first);
    };
    // A fault that has been seen must not get lost.
    if (std::ranges::all_of(result.playback.faults, came_again)) result = std::move(again);
  }
  return result;
}

WalkResult Diagnoser::RunOnce(const Script& script) {
  WalkResult result = Trying(script, options_);
  for (const auto& [rule, fault] : std::map(result.playback.faults)) {
    if (fault.suspects.empty()) continue;
    Refile(result, rule, ProvokedRule(fault, fault.suspects.front()), fault.suspects.front());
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

// Looks for the act without which the program does not fail so. Each control run that fails too
// becomes the run that is looked at.
class Diagnoser::Search {
 public:
  Search(const Diagnoser& diagnoser, const Playback& playback, Fault fault)
      : diagnoser_(diagnoser),
        first_(playback),
        fault_(std::move(fault)),
        walk_(FirstSteps(playback.walk, fault_.steps)) {
    diagnoser_.play_.at_least = IsLoss(fault_) ? LengthOfControl(playback) : 0s;
    if (diagnoser_.program_ == Side::kTarget && fault_.symptom != Symptom::kSilence) return;
    // Several times what the program has needed so far.
    Timeout& answer = diagnoser_.options_.answer;
    answer.usual = std::min(answer.usual, tolerance::kAnswerInASearch.usual + 4 * playback.slowest);
  }

  std::optional<Provocation> Run() {
    if (diagnoser_.program_ == Side::kHost) {
      KeepToOneTarget();
      if (DiesOfUnreadCommands()) return fault_.suspects.front();
      if (HasATimeLimit()) return Provocation{Act::kQuiet, "Kept a valid session open."};
    }
    for (Count controls = 0; controls < tolerance::kControls; ++controls) {
      std::optional<Provocation> suspect = NextSuspect();
      if (!suspect) break;
      if (controls > 0) suspect->place.reset();  // It is in a control's conversation.
      if (!Fails(Without(*suspect, walk_)))
        return MayBeChance(*suspect) && !Fails(Walk(walk_)) ? std::nullopt : suspect;
      cleared_.insert(KeyOf(*suspect));
    }
    return std::nullopt;
  }

 private:
  using Key = std::pair<Act, std::uint32_t>;

  // An act that an earlier step did too is suspected again for that step.
  static Key KeyOf(const Provocation& provocation) {
    return {provocation.act, provocation.steps.empty() ? 0 : *provocation.steps.rbegin()};
  }

  // A fault that comes only now and then goes away without any act. These would get the blame for
  // it.
  bool MayBeChance(const Provocation& suspect) const {
    const bool circumstance = suspect.act == Act::kReconnect || suspect.act == Act::kCrowd ||
                              suspect.act == Act::kLargePacket ||
                              suspect.act == Act::kTargetsInTurn;
    return circumstance || (diagnoser_.play_.is_long && diagnoser_.program_ == Side::kTarget &&
                            IsDeath(fault_.symptom));
  }

  std::optional<Provocation> NextSuspect() const {
    // A cut can be taken out alone, but a packet only with its cuts.
    if (fault_.cut && !cleared_.contains(KeyOf(*fault_.cut))) return fault_.cut;
    for (const Provocation& suspect : fault_.suspects) {
      const auto tries = std::ranges::count(cleared_, suspect.act, &Key::first);
      if (!cleared_.contains(KeyOf(suspect)) && tries < tolerance::kControlsOfAnAct) return suspect;
    }
    return std::nullopt;
  }

  Playback Play(const Walk& walk) {
    return diagnoser_.Trying(ScriptOf(walk), diagnoser_.options_).playback;
  }

  bool Fails(const Walk& control) {
    Playback playback = Play(control);
    const Fault* const again = SameFault(playback, fault_);
    if (again == nullptr) return false;
    fault_ = *again;
    if (IsLoss(fault_)) diagnoser_.play_.at_least = LengthOfControl(playback);
    walk_ = FirstSteps(std::move(playback.walk), fault_.steps);
    return true;
  }

  // Most faults of a host need only one target, and each further run is then short. A death may
  // show only when the walk has gone on to the next.
  void KeepToOneTarget() {
    const std::size_t most = IsDeath(fault_.symptom) ? 3 : 1;
    std::vector<std::uint32_t> latest{fault_.scene.connection};
    for (auto step = walk_.steps.rbegin(); step != walk_.steps.rend() && latest.size() < most;
         ++step) {
      if (step->on_connection() && std::ranges::count(latest, step->connection) == 0)
        latest.push_back(step->connection);
    }
    for (const std::uint32_t connection : latest) {
      const Walk alone = Without(
          {.act = Act::kSeveralTargets, .scene = {connection, fault_.scene.extra_target}}, walk_);
      if (alone.steps.size() == walk_.steps.size() || Fails(alone)) return;
    }
  }

  // Any hang-up may leave a command unread by chance. A host that dies of that is tried on purpose.
  bool DiesOfUnreadCommands() {
    if (!IsDeath(fault_.symptom) || IsRecording(walk_) || !NeedsAHangUp()) return false;
    return Fails(HostWalkBuilder::WalkOf(HangUpUnread)) && NeedsAHangUp();
  }

  bool NeedsAHangUp() {
    return std::ranges::any_of(walk_.steps, &Step::Is<HangUpStep>) &&
           !Fails(Without({.act = Act::kTargetsInTurn, .scene = fault_.scene}, walk_));
  }

  // Each act that is taken out also makes the walk shorter, which a time limit would look like.
  bool HasATimeLimit() {
    if (!IsLoss(fault_) || first_.lost_after <= tolerance::kQuiet) return false;
    const Playback idle = Play(IdleWalk(first_.lost_after + 2 * tolerance::kControlMargin));
    return SameFault(idle, fault_) != nullptr && idle.lost_after > tolerance::kQuiet;
  }

  Diagnoser diagnoser_;
  const Playback& first_;
  Fault fault_;
  Walk walk_;
  std::set<Key> cleared_;
};

void Diagnoser::Confirm(WalkResult& result) {
  std::size_t steps = 0;
  for (const auto& [rule, fault] : result.playback.faults) {
    if (RestsOnTime(result.outcome, rule)) steps = std::max(steps, fault.steps);
  }
  if (steps == 0) return;
  // A few steps more, because the second run may get there a little later.
  const WalkResult again = Trying(
      ScriptOf(FirstSteps(result.playback.walk, tolerance::kConfirmingSteps.Of(steps))), options_);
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
      walk.Pause(on_late ? lull.second - lull.first : lull.second, Wait::kNothing);
      walk.set_budget(lull.second + tolerance::kAnswer.usual);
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
    result.playback.faults[id] = {Symptom::kSilence, &kEventsFlow, result.playback.steps_at_lull};
    return;
  }
}

void Diagnoser::ExplainGrowth(WalkResult& result) {
  std::vector<std::string> grown;
  for (const reports::Finding& finding : result.outcome.findings) {
    if (finding.symptom == Symptom::kGrowth) grown.push_back(finding.rule);
  }
  if (grown.empty()) return;
  const Script idle = WalkBuilder::ScriptOf([&](WalkBuilder& walk) {
    walk.Acknowledge();
    walk.SendIfObeyed(DeactivateTimeline{});
    for (Count round = 0; round <= tolerance::kRounds; ++round) {
      walk.Pause(result.playback.length / (tolerance::kRounds + 1));
      walk.Do(LookStep{LookStep::Since::kRound});
    }
    walk.set_budget(result.playback.length + tolerance::kAnswer.usual);
  });
  const Playback control = Trying(idle, options_).playback;
  for (const std::string& rule : grown) {
    if (!control.faults.contains(rule)) continue;
    Remove(result, rule);
    CannotTell(rule, Cause::kOwnGrowth, result.outcome);
  }
}

// Without an exit status, a crash shows only in that a fresh program lives much longer if it is
// left alone, or else in that it followed a provocation.
bool Diagnoser::HadFinished(const WalkResult& result, const Fault& fault) {
  if (!subject_.observable().fresh)
    return fault.suspects.empty() ||
           RowOf(fault.suspects.front().act).harm == ActRow::Harm::kOrdinary;
  const bool target_exited = program_ == Side::kTarget && fault.symptom == Symptom::kExit;
  if (target_exited && fault.suspects.empty()) return true;
  const PlayOptions idle{.at_least = LengthOfControl(result.playback)};
  const Script handshake =
      program_ == Side::kHost
          ? ScriptOf(IdleWalk(idle.at_least, /*directory=*/false))
          : WalkBuilder::ScriptOf([](WalkBuilder& walk) { walk.Acknowledge(); });
  Diagnoser left_alone(program_, subject_, clock_, options_, idle);
  if (left_alone.Trying(handshake, options_).playback.end_unexplained) return true;
  // Its work may take a time that is a matter of chance.
  for (int repeats = 0; target_exited && repeats < tolerance::kRepeatsOfAnExit; ++repeats) {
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
  // Without a fresh program, there is no control run for what ends the only one, or its only
  // session.
  const bool target = program_ == Side::kTarget;
  const bool can_search =
      subject_.observable().fresh || !(target ? IsLoss(fault) : IsDeath(fault.symptom));
  const Provocation& first = fault.suspects.front();
  const std::optional<Provocation> cause =
      can_search ? Search(*this, result.playback, fault).Run() : first;
  if (!target) {
    if (cause) Refile(result, rule, ProvokedRule(fault, *cause), cause);
    return;
  }
  if (fault.symptom == Symptom::kExit && !cause) return TakeAsFinished(result, rule);
  if (fault.symptom == Symptom::kExit && result.playback.others_live &&
      RowOf(cause->act).rules.hang_up == nullptr) {
    // A helper that serves one session may end with it.
    Remove(result, rule);
    CannotTell(rule, Cause::kClosedAsItMay, result.outcome);
    CannotTell(ProvokedRule(fault, *cause).id, Cause::kHelperEnded, result.outcome);
    result.abandoned = Cause::kClosedAsItMay;
    return;
  }
  const Rule& provoked = ProvokedRule(fault, first);
  const Rule& blamed = cause ? ProvokedRule(fault, *cause) : *fault.by_itself;
  Refile(result, rule, blamed, &blamed == &provoked ? first : cause);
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
    } else if (!fault.suspects.empty()) {
      FindCause(result, rule, fault);
    }
  }
  if (program_ == Side::kTarget && fresh) ExplainGrowth(result);
  // A fault that has ended the walk may have taken the events with it.
  const bool stopped = result.abandoned && result.abandoned.effect() == reports::Effect::kStopped;
  if (result.playback.lull && fresh && !stopped) ExplainLull(result);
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
  CaseOptions hurried = options_;
  hurried.answer = tolerance::kAnswerInASearch;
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
