#include "conformance/runner/run_attached.h"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include "conformance/rules/rules.h"
#include "conformance/runner/attached_subject.h"
#include "conformance/runner/case_log.h"
#include "process/isolation.h"
#include "process/pipe.h"

namespace pipecheck::conformance {
namespace {

using namespace std::chrono_literals;

using reports::Cause;

// There may be only one connection, so what the user asked for comes first, and then the case that
// shows the most.
void PutInOrder(std::vector<const Case*>& cases) {
  const auto rank = [](const Case* each) {
    const auto lists = [&](const Rule& rule) {
      return std::ranges::count(each->rules, &rule) != 0;
    };
    return std::tuple(each->harmful, each->goes_last, !each->on_demand,
                      !lists(rules::kStaysUp) && !lists(rules::kHostAcknowledges),
                      each->usual_length);
  };
  std::stable_sort(cases.begin(), cases.end(),
                   [&](const Case* a, const Case* b) { return rank(a) < rank(b); });
}

reports::Outcome Skipped(const Case& test_case, Cause reason) {
  reports::Outcome outcome{.case_id = std::string(test_case.id)};
  SkipTheRest(test_case, reason, outcome);
  return outcome;
}

bool HasCrash(const reports::Outcome& outcome) {
  return std::ranges::any_of(outcome.findings, reports::IsFatal, &reports::Finding::symptom);
}

void Explain(const AttachedSubject& subject, std::vector<std::string>& notes) {
  if (!subject.met()) return;
  if (!subject.refusal().empty()) notes.push_back(subject.refusal());
  notes.emplace_back(
      subject.always_local()
          ? "pipecheck did not start the program, so it sees neither its exit status nor its "
            "stderr."
          : "The program's process can't be seen from here, so only its connections were judged.");
  if (subject.exhausted() && subject.ended()) {
    notes.emplace_back("The program has ended. Some, like Arm NN, do when their host hangs up.");
  }
  if (subject.longest_wait() > 2s) {
    notes.emplace_back(
        "The restart command returned over 2 s after the program had connected. The "
        "acknowledgement was that late, which may break rules that would pass otherwise.");
  }
}

}  // namespace

std::vector<reports::Outcome> RunAttached(const process::RunOptions& options,
                                          std::vector<const Case*> cases, const CaseRunner& run,
                                          const SessionRunner& run_together,
                                          process::Progress& progress,
                                          std::vector<std::string>& notes, const IsLast& is_last) {
  process::OccupyStandardStreams();
  const Endpoint endpoint = options.endpoint.value_or(Endpoint{});
  const auto lock = process::LockEndpoint(endpoint, progress);
  AttachedSubject subject(
      {.side = options.side,
       .endpoint = endpoint,
       .restart = options.restart,
       .peer_user = options.peer_user,
       .startup_timeout = process::Scaled(options.startup_seconds * 1s, options)});
  if (options.restart.empty()) {
    progress.Say(fmt::format("Waiting for a {} at {}.",
                             options.side == Side::kTarget ? "target" : "host",
                             subject.endpoint().ToString()));
  }
  PutInOrder(cases);
  std::vector<reports::Outcome> outcomes;
  const std::size_t total = cases.size();
  const bool alone = options.restart.empty();
  for (bool over = false; !cases.empty() && !over;) {
    const Case& next = *cases.front();
    const bool together =
        alone && !next.scenario && options.side == Side::kTarget && !subject.met() && total > 1;
    const std::string name(together ? "first-session" : next.id);
    std::vector<reports::Outcome> results;
    if (next.harmful && alone && !options.allow_harmful) {
      results = {Skipped(next, Cause::kHarmful)};
    } else {
      progress.Status(fmt::format("[{}/{}] {}", outcomes.size(), total, name));
      CaseLog log(options.log_dir, name);
      subject.log = log.get();
      const TimePoint began = SystemClock().Now();
      results = together && !next.harmful ? run_together(cases, subject)
                                          : std::vector{run(next, subject)};
      const double seconds = std::chrono::duration<double>(SystemClock().Now() - began).count();
      subject.log = nullptr;
      log.Finish();
      reports::Outcome& last = results.back();
      last.seconds = seconds;
      // Some programs end with their first host. One that outlived it had another reason.
      const bool gone = last.unfinished.cause == Cause::kEndedEarly ||
                        (!last.error.empty() && subject.sessions() > 1 && subject.ended() &&
                         std::ranges::none_of(outcomes, HasCrash));
      if (alone && gone) {
        last.error.clear();
        last.unfinished = Cause::kWentAway;
        over = true;
      } else if (!last.error.empty() && subject.exhausted()) {
        last = Skipped(next, Cause::kNoFurtherConnection);
      } else if (last.error.empty()) {
        progress.Log(fmt::format("[{}/{}] {} ({:.1f} s)", outcomes.size() + results.size(), total,
                                 name, seconds));
      }
    }
    for (reports::Outcome& outcome : results) {
      std::erase_if(cases, [&](const Case* each) { return each->id == outcome.case_id; });
      over = over || !outcome.error.empty() || (is_last && is_last(outcome));
      outcomes.push_back(std::move(outcome));
    }
  }
  progress.Status("");
  outcomes.front().program_files = subject.files();
  Explain(subject, notes);
  try {
    subject.Leave();
  } catch (const process::NoVerdict& error) {
    notes.push_back(fmt::format("The program may not be running now. {}", error.what()));
  }
  return outcomes;
}

}  // namespace pipecheck::conformance
