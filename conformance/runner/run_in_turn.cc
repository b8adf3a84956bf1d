#include "conformance/runner/run_in_turn.h"

#include <algorithm>
#include <csignal>
#include <map>
#include <set>
#include <utility>

#include "conformance/player/diagnoser.h"
#include "conformance/rules/rules.h"
#include "conformance/runner/kept_program.h"
#include "process/children.h"

namespace pipecheck::conformance {
namespace {

using reports::Finding;
using reports::Outcome;

// Its subject is the start of a session, a first figure, or a limit of the process.
bool NeedsNewProcess(const Case& test_case) {
  if (test_case.scenario || !test_case.script) return true;
  const auto tests = [&](const Rule& rule) {
    return std::ranges::count(test_case.rules, &rule) != 0;
  };
  // What a sanitizer reports without descriptors must not be taken for a fault of an earlier case.
  if (test_case.side == Side::kHost)
    return tests(rules::kHostSurvivesGreedy) || tests(rules::kHostSurvivesNoDescriptors);
  if (tests(rules::kMetadataFirst)) return true;
  TargetFacts facts{.commands = {kAllPacketTypes.begin(), kAllPacketTypes.end()}};
  facts.directory.emplace();
  const std::vector<Step> steps = test_case.script(facts).steps;
  return steps.empty() || !steps[0].handshake || !steps[0].cuts().empty() ||
         (steps.size() > 1 && steps[1].joined());
}

// Any other ending may be the program's way to finish after a time, or its wrapper's.
bool IsCrash(const process::Ending& ending) {
  return process::IsFaultSignal(ending.signal) || ending.signal == SIGPIPE;
}

class Turns {
 public:
  Turns(const Launcher& launcher, process::ProcessSubject& subject, const CaseRunner& run,
        const std::function<void(const Outcome&)>& give)
      : launcher_(launcher), subject_(subject), run_(run), give_(give) {}

  void Play(const Case& test_case) {
    std::optional<Outcome> trial;
    if (keeps_ && !NeedsNewProcess(test_case) && program_.GoOn()) {
      trial = Once(test_case, program_);
      if (IsAsUsual(*trial)) return Keep(test_case, *trial);
      NoteWhatIsProof(*trial);
    }
    Retire();
    const int starts = program_.starts();
    Outcome outcome = keeps_ ? Once(test_case, program_) : Once(test_case, subject_);
    if (trial) outcome.seconds += trial->seconds;
    for (const Finding& finding : outcome.findings) seen_alone_.insert(finding.rule);
    if (keeps_ && program_.starts() == starts + 1 && IsAsUsual(outcome))
      return Keep(test_case, outcome);
    program_.Retire();
    if (outcome.stderr_tail.empty()) outcome.stderr_tail = subject_.stderr_tail();
    AddSanitizerReport(SanitizerRuleOf(launcher_.side()), subject_.sanitizer_report(), outcome);
    Give(outcome);
  }

  void Finish() {
    Retire();
    // What a new process has shown is the better witness.
    for (Outcome& outcome : unrepeated_) {
      std::erase_if(outcome.findings, [&](const Finding& finding) {
        return IsFatal(finding.symptom) ? has_fatal_ : seen_alone_.contains(finding.rule);
      });
      for (Finding& finding : outcome.findings) {
        finding.hint = "It came after other cases in the same process, and not in this case alone.";
        outcome.exercised.insert(finding.rule);
        seen_alone_.insert(finding.rule);
      }
      if (outcome.findings.empty()) continue;
      outcome.repeat.clear();
      for (Finding finding : findings_of_[outcome.case_id]) {
        finding.place.reset();  // It is in the other conversation.
        outcome.exercised.insert(finding.rule);
        outcome.findings.push_back(std::move(finding));
      }
      Give(outcome);
    }
  }

 private:
  bool is_target() const { return launcher_.side() == Side::kTarget; }

  Outcome Once(const Case& test_case, process::Subject& subject) {
    Outcome outcome = launcher_.Play(
        [&](process::ProcessSubject&) { return run_(test_case, subject); }, subject_);
    outcome.case_id = test_case.id;
    return outcome;
  }

  // Nothing is in doubt, and whatever is wrong was wrong in the bytes of a new process too.
  bool IsAsUsual(const Outcome& outcome) const {
    const auto is_known = [&](const Finding& finding) {
      return finding.symptom == Symptom::kBytes && seen_alone_.contains(finding.rule);
    };
    const auto is_doubt = [](const auto& skip) {
      return skip.second.effect() == reports::Effect::kDoubt;
    };
    return outcome.error.empty() && !outcome.unfinished &&
           std::ranges::all_of(outcome.findings, is_known) &&
           std::ranges::none_of(outcome.skipped, is_doubt);
  }

  void Give(const Outcome& outcome) {
    has_fatal_ =
        has_fatal_ || std::ranges::any_of(outcome.findings, reports::IsFatal, &Finding::symptom);
    findings_of_[outcome.case_id] = outcome.findings;
    give_(outcome);
  }

  void Keep(const Case& test_case, const Outcome& outcome) {
    served_.push_back(&test_case);
    Give(outcome);
  }

  // A crash is, and so are wrong bytes, unless they may be left from before a hand-over.
  void NoteWhatIsProof(Outcome trial) {
    const bool crashed = IsCrash(subject_.AwaitEnding({}).value_or(process::Ending{}));
    std::erase_if(trial.findings, [&](const Finding& finding) {
      if (finding.symptom != Symptom::kBytes) return !crashed || !IsDeath(finding.symptom);
      return program_.handed_over() && !finding.rule.starts_with("framing.") &&
             !finding.rule.starts_with("directory.");
    });
    for (Finding& finding : trial.findings) {
      if (IsDeath(finding.symptom))
        finding.rule = (is_target() ? rules::kStaysUp : rules::kHostTargetsInTurn).id;
    }
    if (!trial.findings.empty()) unrepeated_.push_back(std::move(trial));
  }

  // A sanitizer's report is read only now, so it may belong to any case that the process served.
  void Retire() {
    program_.Retire();
    const std::vector<const Case*> served = std::exchange(served_, {});
    const std::string report = subject_.sanitizer_report();
    if (served.empty() || report.empty()) return;
    keeps_ = false;
    Outcome last;
    for (const Case* each : served) Give(last = Once(*each, subject_));
    if (!has_fatal_ && AddSanitizerReport(SanitizerRuleOf(launcher_.side()), report, last))
      Give(last);
  }

  const Launcher& launcher_;
  process::ProcessSubject& subject_;
  const CaseRunner& run_;
  const std::function<void(const Outcome&)>& give_;
  KeptProgram program_{subject_, launcher_.side(), SystemClock()};
  std::vector<const Case*> served_;  // By the running process.
  std::vector<Outcome> unrepeated_;
  std::set<std::string> seen_alone_;                         // Rules.
  std::map<std::string, std::vector<Finding>> findings_of_;  // By case.
  bool has_fatal_ = false;
  bool keeps_ = true;
};

}  // namespace

void RunInTurn(const Launcher& launcher, process::ProcessSubject& subject,
               std::span<const Case* const> cases, const CaseRunner& run,
               const std::function<void(const Outcome&)>& give) {
  Turns turns(launcher, subject, run, give);
  for (const Case* test_case : cases) turns.Play(*test_case);
  turns.Finish();
}

}  // namespace pipecheck::conformance
