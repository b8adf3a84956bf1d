#include "fuzz/blackbox/fuzzer.h"

#include <algorithm>
#include <chrono>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "conformance/cases/case.h"
#include "conformance/player/diagnoser.h"
#include "fuzz/blackbox/failure_shrinker.h"
#include "fuzz/blackbox/generator.h"
#include "reference/wire/decoder.h"
#include "reports/wording.h"

namespace pipecheck::blackbox {
namespace {

using namespace std::chrono_literals;
using conformance::FindRule;
using conformance::Launcher;
using reports::Cause;
using reports::Finding;
using reports::Outcome;

// A batch waits for its slowest session, so batches grow while nothing is found. Their sizes don't
// depend on the number of jobs, so that the sessions of a seed don't either.
constexpr std::size_t kFirstBatch = 32;
constexpr std::size_t kLargestBatch = 128;

void LearnTarget(const trace::Conversation& conversation, Generator& generator) {
  Framer framer;
  Decoder decoder(Side::kTarget);
  for (const trace::Chunk& chunk : conversation) {
    if (chunk.sender != Side::kTarget) continue;
    framer.Feed(chunk.bytes);
    while (const std::optional<Frame> frame = framer.Next()) {
      Defects unwanted;
      const Packet packet = decoder.Decode(*frame, unwanted);
      if (const auto* directory = std::get_if<CounterDirectory>(&packet))
        generator.uids = directory->Uids();
    }
  }
  generator.order = framer.order().value_or(generator.order);
}

class Fuzzer {
 public:
  Fuzzer(const Launcher& launcher, const process::RunOptions& run, const FuzzOptions& options,
         process::Progress& progress)
      : launcher_(launcher),
        run_(run),
        options_(options),
        progress_(progress),
        generator_{.program = run.side, .seed = options.seed, .set_aside = options.known} {}

  std::vector<Outcome> Run() {
    if (launcher_.failure()) return {*launcher_.failure()};
    const bool sound = Handshake();
    std::size_t batch_size = kFirstBatch;
    for (std::uint64_t next = 1;
         sound && total_.error.empty() && next <= options_.sessions && clock_.Now() < deadline_;) {
      std::vector<Walk> batch;
      for (; batch.size() < batch_size && next <= options_.sessions; ++next)
        batch.push_back(generator_.Make(next));
      const std::vector<Outcome> outcomes = Play(batch, Pace::kBrisk, deadline_);
      const std::size_t found = failures_.size();
      for (std::size_t i = 0; i < outcomes.size(); ++i) Examine(batch[i], outcomes[i]);
      batch_size = failures_.size() > found ? kFirstBatch : std::min(2 * batch_size, kLargestBatch);
      progress_.Status(fmt::format("{} sessions, {} rules broken", sessions_, failures_.size()));
    }
    progress_.Status("");
    if (steps_ == 0 && !total_.unfinished) total_.unfinished = Cause::kNotFuzzed;
    total_.seconds = std::chrono::duration<double>(clock_.Now() - began_).count();
    total_.measurements = {{"Sessions", static_cast<double>(sessions_)},
                           {"Steps after the handshake", static_cast<double>(steps_)}};
    NoteKnownFailures();
    failures_.insert(failures_.begin(), std::move(total_));
    return std::move(failures_);
  }

 private:
  // It is played as its saved trace will be, so that a replay has the same checks.
  Outcome PlayOne(const Walk& made, process::Subject& subject, Pace pace) const {
    conformance::CaseOptions options{.timeout_scale = run_.timeout_scale};
    if (pace == Pace::kHurried) options.answer = conformance::tolerance::kAnswerInASearch;
    conformance::Diagnoser diagnoser(
        run_.side, subject, clock_, options,
        {.last_wait = pace == Pace::kBrisk ? conformance::tolerance::kObjection
                                           : conformance::tolerance::kDeathByPacket,
         .keeps_conversation = true});
    const conformance::Script script =
        conformance::ScriptOf(conformance::WalkOf(TraceOf(made), run_.side));
    conformance::WalkResult result =
        pace == Pace::kPatient ? diagnoser.Run(script) : diagnoser.RunOnce(script);
    // Only control runs tell whether the program had finished.
    if (pace == Pace::kBrisk && result.playback.end_unexplained &&
        result.abandoned.cause == Cause::kStoppedBy)
      return PlayOne(made, subject, Pace::kPatient);
    conformance::SkipTheRest({}, result.abandoned, result.outcome);
    return std::move(result.outcome);
  }

  // False if the program does not get through it, which leaves nothing to fuzz.
  bool Handshake() {
    // A target's byte order must be known before it can be acknowledged.
    Walk session{run_.side};
    Outcome outcome;
    for (int round = run_.side == Side::kTarget ? 0 : 1; round < 2; ++round) {
      if (round == 1) session = generator_.Make(0);
      outcome = Play({&session, 1}, Pace::kPatient).front();
      if (!outcome.error.empty()) {
        total_ = std::move(outcome);
        total_.case_id = "fuzz";
        return false;
      }
      if (run_.side == Side::kTarget) LearnTarget(outcome.conversation, generator_);
    }
    total_.implementation = outcome.implementation;
    Examine(session, outcome);
    const auto ends_it = [&](const Finding& finding) {
      return !IsInBytes(finding) && reported_.contains(FindRule(finding.rule));
    };
    if (std::ranges::none_of(outcome.findings, ends_it)) return true;
    total_.unfinished = Cause::kNotFuzzed;
    return false;
  }

  // In the order of the sessions. Those that would start after the deadline are left out.
  std::vector<Outcome> Play(std::span<const Walk> sessions, Pace pace,
                            TimePoint deadline = TimePoint::max()) {
    std::vector<Outcome> outcomes;
    process::Workers workers;
    for (;;) {
      while (outcomes.size() < sessions.size() && workers.running() < launcher_.jobs() &&
             clock_.Now() < deadline) {
        const auto play = [&, &session = sessions[outcomes.size()]](process::Subject& subject) {
          Outcome outcome = PlayOne(session, subject, pace);
          std::erase_if(outcome.findings, [&](const Finding& finding) {
            return IsInBytes(finding) && reported_.contains(FindRule(finding.rule));
          });
          if (outcome.findings.empty() && sessions_ > 0) outcome.conversation.clear();
          return outcome;
        };
        workers.Start(outcomes.size(), launcher_.MakeJob(play, Duration::max()));
        outcomes.emplace_back();
      }
      if (workers.running() == 0) return outcomes;
      const process::JobResult result = workers.Next(Duration::max()).value();
      outcomes[result.id] = Launcher::OutcomeOf(result);
    }
  }

  void Examine(const Walk& session, const Outcome& outcome) {
    if (total_.program_files.empty()) total_.program_files = outcome.program_files;
    if (!outcome.error.empty()) {
      constexpr int kMostErrorsInARow = 3;
      ++errors_in_a_row_;
      if (errors_in_a_row_ == kMostErrorsInARow) total_.error = outcome.error;
      if (!total_.unfinished) total_.unfinished = {Cause::kSessionLost, outcome.error};
      return;
    }
    if (!total_.unfinished) total_.unfinished = outcome.unfinished;
    errors_in_a_row_ = 0;
    ++sessions_;
    steps_ += CountSteps(session);
    std::set<std::string> kept = outcome.exercised;
    for (const Finding& finding : outcome.findings) {
      kept.erase(finding.rule);
      const conformance::Rule* rule = FindRule(finding.rule);
      if (reported_.contains(rule)) continue;
      if (options_.known.contains(rule)) {
        Outcome unshrunk = outcome;
        if (IsInBytes(finding)) unshrunk.stderr_tail.clear();  // It may tell of another failure.
        Report(std::move(unshrunk), finding);
      } else if (IsInBytes(finding) || !Provokes(session, generator_.set_aside) || sessions_ == 1) {
        FollowUp(session, outcome, finding);
      }
    }
    total_.exercised.merge(kept);
    for (const auto& [rule, reason] : outcome.skipped) {
      if (reason.effect() == reports::Effect::kDoubt) total_.skipped.emplace(rule, reason);
    }
  }

  void FollowUp(const Walk& session, const Outcome& first, const Finding& finding) {
    progress_.Status("Shrinking a failure");
    const FailureShrinker shrinker{
        .play = [&](std::span<const Walk> sessions, Pace pace) { return Play(sessions, pace); },
        .jobs = launcher_.jobs(),
        .clock = clock_,
        .give_up = std::min(clock_.Now(), deadline_) + Scaled(60s, run_),
        .set_aside = generator_.set_aside};
    const auto [shrunk, latest, out_of_time] = shrinker.Run(session, finding);
    if (!latest && finding.symptom == reports::Symptom::kTiming) {
      return Note(fmt::format("It looked too slow once, and not again: {}. {}", finding.rule,
                              reports::Sentence(finding)));
    }
    Outcome outcome = latest.value_or(first);
    Finding result = *SameFailure(outcome, finding);
    if (reported_.contains(FindRule(result.rule))) return;
    if (!result.context.empty()) result.context += " ";
    result.context += fmt::format("Steps after the handshake: {}", CountSteps(shrunk));
    if (CountSteps(shrunk) < CountSteps(session))
      result.context += fmt::format(", shrunk from {}", CountSteps(session));
    result.context += !latest       ? ". It did not happen again."
                      : out_of_time ? ". The time for shrinking ran out."
                                    : ".";
    outcome.repeat = options_.save(result.rule, TraceOf(shrunk));
    progress_.Say(fmt::format("Found {} after {:.1f} s: {}", result.rule,
                              std::chrono::duration<double>(clock_.Now() - began_).count(),
                              outcome.repeat));
    Report(std::move(outcome), result);
  }

  void Report(Outcome outcome, const Finding& finding) {
    reported_.insert(FindRule(finding.rule));
    generator_.set_aside.insert(FindRule(finding.rule));
    outcome.case_id = fmt::format("fuzz-{}", failures_.size() + 1);
    outcome.exercised = {finding.rule};
    outcome.findings = {finding};
    outcome.skipped.clear();
    outcome.unfinished = {};
    outcome.notes.clear();
    failures_.push_back(std::move(outcome));
  }

  // Those that did not show have not passed either.
  void NoteKnownFailures() {
    std::set<std::string> unseen;
    for (const conformance::Rule* rule : options_.known) {
      if (rule->side == run_.side && !reported_.contains(rule)) unseen.emplace(rule->id);
    }
    if (unseen.empty()) return;
    for (const std::string& id : unseen) total_.exercised.erase(id);
    total_.notes.push_back(fmt::format("Known failures set aside: {}.", fmt::join(unseen, ", ")));
  }

  void Note(const std::string& note) {
    constexpr std::size_t kMostNotes = 20;
    if (total_.notes.size() < kMostNotes) total_.notes.push_back(note);
  }

  const Launcher& launcher_;
  const process::RunOptions& run_;
  const FuzzOptions& options_;
  process::Progress& progress_;
  Clock& clock_ = SystemClock();
  TimePoint began_ = clock_.Now();
  TimePoint deadline_ = began_ + options_.length;
  Generator generator_;
  RuleSet reported_;
  Outcome total_{.case_id = "fuzz"};
  std::vector<Outcome> failures_;
  std::uint64_t sessions_ = 0;
  std::uint64_t steps_ = 0;
  int errors_in_a_row_ = 0;
};

}  // namespace

std::vector<Outcome> Fuzz(const Launcher& launcher, const process::RunOptions& run,
                          const FuzzOptions& options, process::Progress& progress) {
  return Fuzzer(launcher, run, options, progress).Run();
}

}  // namespace pipecheck::blackbox
