#include "conformance/runner/run_cases.h"

#include <algorithm>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "conformance/rules/rules.h"
#include "conformance/runner/run_in_turn.h"
#include "process/workers.h"

namespace pipecheck::conformance {
namespace {

using Cases = std::vector<const Case*>;
using reports::Cause;
using reports::Outcome;

// It connected, and then ended with nothing done to it.
bool EndedUnprovoked(const Outcome& outcome) {
  return outcome.unfinished.cause == Cause::kEndedEarly ||
         std::ranges::any_of(outcome.findings, [](const reports::Finding& finding) {
           return IsDeath(finding.symptom) && (finding.rule == rules::kStaysUp.id ||
                                               finding.rule == rules::kHostAcknowledges.id);
         });
}

class Run {
 public:
  Run(const Launcher& launcher, std::span<const Case* const> cases, const CaseRunner& run,
      Duration case_limit, process::Progress& progress, const IsLast& is_last)
      : launcher_(launcher),
        cases_(cases.begin(), cases.end()),
        run_(run),
        case_limit_(case_limit),
        progress_(progress),
        is_last_(is_last) {}

  std::vector<Outcome> All() {
    if (launcher_.jobs() > 1) {
      EachInAWorker(cases_, launcher_.jobs());
      if (!crowded_ && !over_ && MostCopiesEndedOfCrowding()) {
        crowded_ = true;
        outcomes_.clear();
      }
    }
    if (crowded_) progress_.Say(kCrowded);
    const Cases left = over_ ? Cases{} : Left();
    left.size() > 1 && launcher_.can_keep_program() ? InOneWorker(left) : EachInAWorker(left, 1);
    if (crowded_ && !outcomes_.empty()) outcomes_.back().notes.emplace_back(kCrowded);
    progress_.Status("");
    return std::move(outcomes_);
  }

 private:
  static constexpr const char* kCrowded =
      "Two copies of the program can't run at once, so the cases ran one at a time.";

  Cases Left() const {
    Cases left = cases_;
    std::erase_if(left, [&](const Case* each) {
      return std::ranges::count(outcomes_, each->id, &Outcome::case_id) != 0;
    });
    return left;
  }

  process::Job JobOf(const Case& test_case, bool alone) const {
    const auto script = [&](process::ProcessSubject& subject) { return run_(test_case, subject); };
    return launcher_.MakeJob(script, case_limit_, std::string(test_case.id), alone);
  }

  process::JobResult Next(process::Workers& workers, const Cases& running) {
    std::string status = fmt::format("[{}/{}]", outcomes_.size(), cases_.size());
    for (const Case* each : running) status += fmt::format(" {}", each->id);
    if (outcomes_.size() < cases_.size()) progress_.Status(status);
    try {
      return workers.Next(Duration::max()).value();
    } catch (const process::Interrupted&) {
      progress_.Status("");  // The signal ends this process as soon as the workers are gone.
      throw;
    }
  }

  // The outcome is that of `running`, unless it says otherwise. It replaces an earlier one.
  void Add(const process::JobResult& result, const Case& running) {
    Outcome outcome = Launcher::OutcomeOf(result);
    if (!result.is_part) outcome.case_id = running.id;
    if (!result.done) outcome.error = fmt::format("Case {}: {}", running.id, outcome.error);
    std::erase_if(outcomes_, [&](const Outcome& each) { return each.case_id == outcome.case_id; });
    if (outcome.error.empty()) {
      progress_.Log(fmt::format("[{}/{}] {} ({:.1f} s)", outcomes_.size() + 1, cases_.size(),
                                outcome.case_id, outcome.seconds));
    }
    over_ = !outcome.error.empty() || (is_last_ && is_last_(outcome));
    outcomes_.push_back(std::move(outcome));
  }

  // A case that another copy is in the way of gets no outcome.
  void EachInAWorker(const Cases& cases, std::size_t jobs) {
    Cases running;
    process::Workers workers;
    for (std::size_t next = 0; !over_ && (next < cases.size() || !running.empty());) {
      for (; next < cases.size() && running.size() < jobs; ++next) {
        workers.Start(next, JobOf(*cases[next], /*alone=*/jobs == 1));
        running.push_back(cases[next]);
      }
      const process::JobResult result = Next(workers, running);
      std::erase(running, cases[result.id]);
      const Launcher::Obstacle obstacle = Launcher::ObstacleOf(result);
      if (obstacle == Launcher::Obstacle::kNone) Add(result, *cases[result.id]);
      if (obstacle != Launcher::Obstacle::kOtherCopies) continue;
      crowded_ = true;
      return;
    }
  }

  // A program may open its device only after it has connected. A crash that comes by chance does
  // not come in most cases and then spare a copy that is alone each time.
  bool MostCopiesEndedOfCrowding() {
    const auto ended = std::ranges::count_if(outcomes_, EndedUnprovoked);
    if (ended < tolerance::kRunsAlone || 2 * ended <= std::ssize(outcomes_)) return false;
    Count runs = 0;
    for (const Outcome& outcome : outcomes_) {
      if (runs == tolerance::kRunsAlone || !EndedUnprovoked(outcome)) continue;
      ++runs;
      const Case* const test_case = *std::ranges::find(cases_, outcome.case_id, &Case::id);
      process::Workers workers;
      workers.Start(0, JobOf(*test_case, /*alone=*/true));
      if (EndedUnprovoked(Launcher::OutcomeOf(Next(workers, {test_case})))) return false;
    }
    return true;
  }

  void InOneWorker(const Cases& cases) {
    process::Workers workers;
    const auto work = [&](process::ProcessSubject& subject) {
      RunInTurn(launcher_, subject, cases, run_, Launcher::Send);
    };
    workers.Start(0, launcher_.MakeLongJob(work, 2 * case_limit_));
    while (!over_ && workers.running() > 0) {
      const Cases left = Left();
      const Case* const running = left.empty() ? cases.back() : left.front();
      const process::JobResult result = Next(workers, {running});
      if (result.is_part || !result.done) Add(result, *running);
    }
  }

  const Launcher& launcher_;
  Cases cases_;
  const CaseRunner& run_;
  Duration case_limit_;
  process::Progress& progress_;
  const IsLast& is_last_;
  std::vector<Outcome> outcomes_;
  bool crowded_ = false;
  bool over_ = false;
};

}  // namespace

std::vector<Outcome> RunCases(const Launcher& launcher, std::span<const Case* const> cases,
                              const CaseRunner& run, Duration case_limit,
                              process::Progress& progress, const IsLast& is_last) {
  if (launcher.failure()) return {*launcher.failure()};
  if (cases.size() > 1) {
    progress.Log(fmt::format("Running {} cases, {} at a time.", cases.size(), launcher.jobs()));
  }
  return Run(launcher, cases, run, case_limit, progress, is_last).All();
}

}  // namespace pipecheck::conformance
