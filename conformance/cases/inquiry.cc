#include "conformance/cases/inquiry.h"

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

bool IsLoss(const Fault& fault) {
  return fault.symptom == Symptom::kDeath || fault.symptom == Symptom::kHangUp;
}

// A busy machine, or a chance meeting of two things, can look like a breach of these.
bool IsAMatterOfTiming(const Fault& fault, const Walk& walk) {
  const RuleList rules{&kCaptureRate,       &kAnswersPromptly, &kSecondAck,   &kSecondActivation,
                       &kActivationResends, &kRunsEnd,         &kDeactivation};
  // After a stall, Arm NN's timeline has a hole in about one run of fifty.
  const bool after_stall = fault.by_itself->id.starts_with("timeline.") &&
                           std::ranges::count(walk.steps, Step::Kind::kStall, &Step::kind) != 0;
  return fault.symptom == Symptom::kBytes &&
         (after_stall || std::ranges::count(rules, fault.by_itself) != 0);
}

// The rule that the provocation puts at stake for this symptom.
const Rule& ProvokedRule(const Fault& fault, const Provocation& cause) {
  if (fault.symptom == Symptom::kDeath) return *cause.death;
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

void Remove(reports::Outcome& outcome, const std::string& rule) {
  std::erase_if(outcome.findings,
                [&](const reports::Finding& finding) { return finding.rule == rule; });
  outcome.excused.insert(rule);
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
    if (cause->place && IsLoss(result.playing.faults.at(from))) finding.place = cause->place;
  }
  outcome.exercised.insert(id);
  outcome.skipped.erase(id);
  if (from == id) return;
  outcome.exercised.erase(from);
  outcome.skipped[from] = "it breaks " + id;
  if (result.abandoned == "it breaks " + from) result.abandoned = "it breaks " + id;
  auto fault = result.playing.faults.extract(from);
  fault.key() = id;
  result.playing.faults.insert(std::move(fault));
}

// Whether events came all through that time, with no gap of a quarter of the lull.
bool EventsFlowed(const Playing& playing, Duration from, std::pair<Duration, Duration> lull) {
  const Duration longest = (lull.second - lull.first) / 4;
  for (const Duration time : playing.events) {
    if (time > from + longest) return false;
    from = std::max(from, time);
    if (from + longest >= lull.second) return true;
  }
  return false;
}

}  // namespace

const Fault* SameFault(const Playing& playing, const Fault& wanted) {
  for (const auto& [rule, fault] : playing.faults) {
    if (IsLoss(wanted) ? fault.symptom == wanted.symptom
                       : fault.by_itself == wanted.by_itself && !IsLoss(fault))
      return &fault;
  }
  return nullptr;
}

WalkResult Inquiry::Trying(const Script& script, const CaseOptions& options) {
  Trial trial(program_, subject_, clock_, options);
  const auto play = program_ == Side::kTarget ? PlayAgainstTarget : PlayAgainstHost;
  WalkResult result{.playing = play(trial, script, play_)};
  result.abandoned = trial.abandoned();
  trial.SkipWhatIsOutOfSight();
  if (play_.keeps_conversation) trial.KeepConversation();
  trial.findings().outcome().stderr_tail = subject_.stderr_tail();
  const Rule& of_sanitizers =
      program_ == Side::kTarget ? kNoSanitizerReport : kHostNoSanitizerReport;
  if (AddSanitizerReport(of_sanitizers, subject_.sanitizer_report(), trial.findings().outcome())) {
    result.playing.faults[std::string(of_sanitizers.id)] = {
        Symptom::kBytes, &of_sanitizers, {}, result.playing.walk.steps.size()};
  }
  result.outcome = trial.TakeOutcome();
  std::erase_if(result.playing.faults, [&](const auto& entry) {
    return std::ranges::count(result.outcome.findings, entry.first, &reports::Finding::rule) == 0;
  });
  return result;
}

WalkResult Inquiry::RunOnce(const Script& script) {
  WalkResult result = Trying(script, options_);
  for (const auto& [rule, fault] : std::map(result.playing.faults)) {
    if (fault.provocation)
      Refile(result, rule, ProvokedRule(fault, *fault.provocation), fault.provocation);
  }
  return result;
}

std::optional<Provocation> Inquiry::Resolve(const WalkResult& result, const Fault& fault,
                                            int depth) {
  constexpr int kMostProvocations = 6;
  if (!fault.provocation || depth == kMostProvocations) return fault.provocation;
  // A cut can be taken out alone, but a packet only with its cuts.
  const Provocation& cause = fault.cut ? *fault.cut : *fault.provocation;
  Walk plain = Without(cause, FirstSteps(result.playing.walk, fault.steps));
  plain.cut_short.clear();
  PlayOptions longer = play_;
  longer.at_least = IsLoss(fault) ? result.playing.lost_after + 200ms : 0s;
  const WalkResult control =
      Inquiry(program_, subject_, clock_, options_, longer).Trying(ScriptOf(plain), options_);
  const Fault* const again = SameFault(control.playing, fault);
  if (again == nullptr) return cause;
  std::optional<Provocation> guilty = Resolve(control, *again, depth + 1);
  if (guilty) guilty->place.reset();  // It is in the control's conversation.
  return guilty;
}

std::optional<Provocation> Inquiry::ResolveOnHost(const WalkResult& result, Fault fault) {
  CaseOptions hurried = options_;
  hurried.patience = std::min(options_.patience, 1s + 4 * result.playing.slowest);
  Walk walk = FirstSteps(result.playing.walk, fault.steps);
  walk.cut_short.clear();
  const auto fails = [&](const Walk& control) {
    Playing playing = Trying(ScriptOf(control), hurried).playing;
    const Fault* const again = SameFault(playing, fault);
    if (again == nullptr) return false;
    fault = *again;
    walk = FirstSteps(std::move(playing.walk), fault.steps);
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
       step != walk.steps.rend() && fault.symptom == Symptom::kDeath && latest.size() < 3; ++step) {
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
  if (fault.symptom == Symptom::kDeath && !IsRecording(walk) && hangs_up() && !fails_staying() &&
      fails(HostWalkBuilder::WalkOf(HangUpUnread)) && hangs_up() && !fails_staying()) {
    return suspects().front();
  }
  // Each act that is taken out also makes the walk shorter, which a time limit would look like.
  if (IsLoss(fault) && result.playing.lost_after > 1s) {
    const Playing idle =
        Trying(ScriptOf(IdleWalk(result.playing.lost_after + 500ms)), hurried).playing;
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

void Inquiry::Confirm(WalkResult& result) {
  std::size_t steps = 0;
  for (const auto& [rule, fault] : result.playing.faults) {
    if (IsAMatterOfTiming(fault, result.playing.walk)) steps = std::max(steps, fault.steps);
  }
  if (steps == 0) return;
  // A few steps more, because the second run may get there a little later.
  const WalkResult again =
      Trying(ScriptOf(FirstSteps(result.playing.walk, steps + steps / 4)), options_);
  std::erase_if(result.playing.faults, [&](const auto& entry) {
    const auto& [rule, fault] = entry;
    if (!IsAMatterOfTiming(fault, result.playing.walk) ||
        SameFault(again.playing, fault) != nullptr)
      return false;
    Remove(result.outcome, rule);
    if (again.outcome.error.empty()) return true;
    result.outcome.exercised.erase(rule);
    result.outcome.skipped[rule] = "it gave no second session to compare with";
    return true;
  });
}

void Inquiry::ExplainLull(WalkResult& result) {
  const auto lull = *result.playing.lull;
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
    return EventsFlowed(Trying(script, options_).playing, on_late ? lull.first : 0s, lull);
  };
  // The first shows a command that kills the timeline, the second a limit on how much it reports.
  // A program whose work comes by chance would have to do the same four times.
  for (const bool on_late : {false, true}) {
    if (!left_alone(on_late)) continue;
    const WalkResult again = Trying(ScriptOf(result.playing.walk), options_);
    if (!again.playing.lull || !left_alone(on_late)) break;
    const std::string id(kEventsFlow.id);
    result.outcome.findings.push_back(
        {id,
         fmt::format("The timeline was on, and events had come steadily for the first {}.",
                     Describe(lull.first)),
         "events to keep coming",
         fmt::format(
             "None came for {}. A fresh program whose timeline was {} sent them all that time.",
             Describe(lull.second - lull.first),
             on_late ? "switched on only then" : "left alone")});
    result.playing.faults[id] = {Symptom::kSilence, &kEventsFlow, {}, result.playing.steps_at_lull};
    return;
  }
  result.outcome.notes.emplace_back(
      "The timeline's events came steadily and then stopped. pipecheck took that for a program "
      "with no more work. If yours was still working, its timeline has died.");
}

WalkResult Inquiry::Run(const Script& script) {
  WalkResult result = Trying(script, options_);
  if (!result.outcome.error.empty()) return result;
  const Sight sight = subject_.sight();
  Confirm(result);
  for (const auto& [rule, fault] : std::map(result.playing.faults)) {
    // Without an exit status, a crash shows only in that a fresh program lives much longer if it is
    // left alone, or else in that it followed a provocation.
    if (IsLoss(fault) && result.playing.end_unexplained) {
      bool finished = !fault.provocation || fault.provocation->act > Act::kStalledTarget;
      if (sight.fresh) {
        const PlayOptions idle{.at_least = 2 * result.playing.lost_after + 200ms};
        const Script handshake =
            program_ == Side::kHost
                ? ScriptOf(IdleWalk(idle.at_least, /*directory=*/false))
                : WalkBuilder::ScriptOf([](WalkBuilder& walk) { walk.Acknowledge(); });
        finished = Inquiry(program_, subject_, clock_, options_, idle)
                       .Trying(handshake, options_)
                       .playing.end_unexplained;
      }
      if (finished) {
        Remove(result.outcome, rule);
        result.playing.faults.erase(rule);
        result.outcome.exercised.erase(rule);
        result.outcome.skipped[rule] =
            sight.exit_status && program_ == Side::kHost ? kEndedEarly : kEndUnexplained;
        result.abandoned = kEndedEarly;
        continue;
      }
    }
    if (!fault.provocation) continue;
    if (program_ == Side::kHost && (sight.fresh || fault.symptom != Symptom::kDeath)) {
      const std::optional<Provocation> cause = ResolveOnHost(result, fault);
      if (cause) Refile(result, rule, *cause->death, cause);
      continue;
    }
    const Rule& provoked = ProvokedRule(fault, *fault.provocation);
    const std::optional<Provocation> cause =
        sight.fresh || !IsLoss(fault) ? Resolve(result, fault, 0) : fault.provocation;
    const Rule& blamed = cause ? ProvokedRule(fault, *cause) : *fault.by_itself;
    Refile(result, rule, blamed, &blamed == &provoked ? fault.provocation : cause);
    if (&blamed == &provoked || result.playing.faults.contains(std::string(provoked.id))) continue;
    result.outcome.exercised.erase(std::string(provoked.id));
    result.outcome.skipped[std::string(provoked.id)] = fmt::format("it breaks {}", blamed.id);
  }
  if (result.playing.lull && sight.fresh) ExplainLull(result);
  return result;
}

std::optional<WalkResult> Inquiry::Shrink(const WalkResult& result, const std::string& rule,
                                          Duration time) {
  const Fault& fault = result.playing.faults.at(rule);
  const Walk whole = FirstSteps(result.playing.walk, fault.steps);
  if (fault.by_itself == &kEventsFlow) return std::nullopt;  // Each try would take several runs.
  const TimePoint give_up = clock_.Now() + time;
  // In a hurry, an answer gets a fraction of its time. That is good for a search and for no
  // verdict.
  CaseOptions hurried = options_;
  hurried.patience = 1s;
  const Walk shrunk =
      DropSteps(whole, [&](const std::vector<Walk>& candidates) -> std::optional<std::size_t> {
        for (std::size_t i = 0; i < candidates.size() && clock_.Now() < give_up; ++i) {
          if (SameFault(Trying(ScriptOf(candidates[i]), hurried).playing, fault) != nullptr)
            return i;
        }
        return std::nullopt;
      });
  if (shrunk == whole) return std::nullopt;
  WalkResult patient = Run(ScriptOf(shrunk));
  if (!patient.playing.faults.contains(rule)) return std::nullopt;
  return patient;
}

}  // namespace pipecheck::conformance
