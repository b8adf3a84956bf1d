#include "conformance/runner/run_foreground.h"

#include <csignal>

#include "conformance/runner/case_log.h"

namespace pipecheck::conformance {

reports::Outcome RunInForeground(const process::RunOptions& options, const Case& test_case,
                                 const CaseRunner& run, process::Progress& progress) {
  std::unique_ptr<Listener> lock;
  process::SubjectOptions how = process::PrepareToRunHere(options, progress, lock);
  how.process.foreground = true;
  how.startup_timeout = kNoTimeLimit;
  progress.Say("Case " + std::string(test_case.id) +
               " begins when the program has connected. At its end the "
               "program gets SIGTERM. The verdict comes when the whole command has ended.");
  process::ProcessSubject subject(how);
  CaseLog log(options.log_dir, test_case.id);
  subject.log = log.get();

  const auto on_interrupt = std::signal(SIGINT, SIG_IGN);
  reports::Outcome outcome = run(test_case, subject);
  std::signal(SIGINT, on_interrupt);

  log.Finish();
  outcome.program_files = subject.files();
  if (subject.AwaitEnding({}).value_or(process::Ending{}).signal == SIGINT)
    return {.case_id = outcome.case_id, .error = "The program was interrupted."};
  return outcome;
}

}  // namespace pipecheck::conformance
