#include "conformance/runner/run_attached.h"

#include <algorithm>
#include <map>
#include <tuple>

#include <fmt/format.h>

#include "conformance/rules/rules.h"
#include "conformance/runner/attached_subject.h"
#include "conformance/runner/isolation.h"
#include "conformance/runner/pipe.h"

namespace pipecheck::conformance {
namespace {

using namespace std::chrono_literals;

constexpr const char* kNotAllowed =
    "its cases may kill the program; give --restart, or --allow-harmful";
constexpr const char* kNoConnection = "the program offered no further connection; give --restart";

// There may be only one connection, so what the user asked for comes first, and then the case that
// shows the most.
void PutInOrder(std::vector<const Case*>& cases) {
  const auto rank = [](const Case* each) {
    const auto lists = [&](const Rule& rule) {
      return std::ranges::count(each->rules, &rule) != 0;
    };
    return std::tuple(each->harmful, !each->on_demand,
                      !lists(rules::kStaysUp) && !lists(rules::kHostAcknowledges),
                      each->usual_length);
  };
  std::stable_sort(cases.begin(), cases.end(),
                   [&](const Case* a, const Case* b) { return rank(a) < rank(b); });
}

reports::Outcome Skipped(const Case& test_case, const char* reason) {
  reports::Outcome outcome{.case_id = std::string(test_case.id)};
  for (const Rule* rule : test_case.rules) outcome.skipped.emplace(rule->id, reason);
  return outcome;
}

// A rule that one case may have seen broken does not pass on the strength of the others.
void SpreadDoubts(std::vector<reports::Outcome>& outcomes) {
  std::map<std::string, std::string> doubts;
  for (const reports::Outcome& outcome : outcomes) {
    for (const auto& [rule, reason] : outcome.skipped) {
      if (reason == kEndUnseen || reason == kEndUnexplained) doubts.emplace(rule, reason);
    }
  }
  for (reports::Outcome& outcome : outcomes) {
    for (const auto& [rule, reason] : doubts) {
      if (std::ranges::count(outcome.findings, rule, &reports::Finding::rule) != 0) continue;
      if (outcome.exercised.erase(rule) + outcome.skipped.count(rule) != 0) {
        outcome.skipped[rule] = reason;
      }
    }
  }
}

void Explain(const AttachedSubject& subject, std::vector<std::string>& notes) {
  if (!subject.met()) return;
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

std::vector<reports::Outcome> RunAttached(const RunOptions& options, std::vector<const Case*> cases,
                                          const CaseRunner& run, Progress& progress,
                                          std::vector<std::string>& notes, const IsLast& is_last) {
  OccupyStandardStreams();
  const Endpoint endpoint = options.endpoint.value_or(Endpoint{});
  const auto lock = LockEndpoint(endpoint, [&] {
    progress.Say("Waiting for another pipecheck run to finish with " + endpoint.ToString() + ".");
  });
  AttachedSubject subject({.side = options.side,
                           .endpoint = endpoint,
                           .restart = options.restart,
                           .startup_timeout = Scaled(options.startup_seconds * 1s, options)});
  if (options.restart.empty()) {
    progress.Say(fmt::format("Waiting for a {} at {}.",
                             options.side == Side::kTarget ? "target" : "host",
                             subject.endpoint().ToString()));
  }
  PutInOrder(cases);
  std::vector<reports::Outcome> outcomes;
  for (const Case* test_case : cases) {
    if (test_case->harmful && options.restart.empty() && !options.allow_harmful) {
      outcomes.push_back(Skipped(*test_case, kNotAllowed));
      continue;
    }
    progress.Status(fmt::format("[{}/{}] {}", outcomes.size(), cases.size(), test_case->id));
    const TimePoint began = SystemClock().Now();
    reports::Outcome& outcome = outcomes.emplace_back(run(*test_case, subject));
    outcome.seconds = std::chrono::duration<double>(SystemClock().Now() - began).count();
    if (outcome.error.empty()) {
      progress.Log(fmt::format("[{}/{}] {} ({:.1f} s)", outcomes.size(), cases.size(),
                               outcome.case_id, outcome.seconds));
      if (is_last && is_last(outcome)) break;
    } else if (subject.exhausted()) {
      outcome = Skipped(*test_case, kNoConnection);
    } else {
      break;
    }
  }
  progress.Status("");
  SpreadDoubts(outcomes);
  Explain(subject, notes);
  try {
    subject.Leave();
  } catch (const NoVerdict& error) {
    notes.push_back(fmt::format("The program may not be running now. {}", error.what()));
  }
  return outcomes;
}

}  // namespace pipecheck::conformance
