#include "conformance/runner/run_cases.h"

#include <map>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "process/workers.h"

namespace pipecheck::conformance {

std::vector<reports::Outcome> RunCases(const Launcher& launcher, std::span<const Case* const> cases,
                                       const CaseRunner& run, Duration case_limit,
                                       process::Progress& progress, const IsLast& is_last) {
  if (launcher.failure()) return {*launcher.failure()};
  if (cases.size() > 1) {
    progress.Log(fmt::format("Running {} cases, {} at a time.", cases.size(), launcher.jobs()));
  }
  std::vector<reports::Outcome> outcomes;
  std::map<std::size_t, std::string_view> running;
  process::Workers workers;
  for (std::size_t next = 0; outcomes.size() < cases.size();) {
    for (; next < cases.size() && running.size() < launcher.jobs(); ++next) {
      const Case& test_case = *cases[next];
      const auto script = [&](process::ProcessSubject& subject) { return run(test_case, subject); };
      workers.Start(next, launcher.MakeJob(script, case_limit, std::string(test_case.id)));
      running.emplace(next, test_case.id);
    }
    std::string status = fmt::format("[{}/{}]", outcomes.size(), cases.size());
    for (const auto& [index, id] : running) status += fmt::format(" {}", id);
    progress.Status(status);

    const process::JobResult result = [&] {
      try {
        return workers.Next(Duration::max()).value();
      } catch (const process::Interrupted&) {
        progress.Status("");  // The signal ends this process as soon as the workers are gone.
        throw;
      }
    }();
    reports::Outcome& outcome = outcomes.emplace_back(Launcher::OutcomeOf(result));
    outcome.case_id = running.extract(result.id).mapped();
    if (!outcome.error.empty()) {
      if (!result.done) outcome.error = fmt::format("Case {}: {}", outcome.case_id, outcome.error);
      break;
    }
    progress.Log(fmt::format("[{}/{}] {} ({:.1f} s)", outcomes.size(), cases.size(),
                             outcome.case_id, outcome.seconds));
    if (is_last && is_last(outcome)) break;
  }
  progress.Status("");
  return outcomes;
}

}  // namespace pipecheck::conformance
