// Decides how copies of a program can be run on this machine, and makes the jobs that run them.
//
//   private networks possible            each copy in its own, side by side
//   else, it honours PIPECHECK_ENDPOINT  each on a name of its own, side by side
//   else                                 one at a time, under the endpoint's lock
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "conformance/runner/process_subject.h"
#include "conformance/runner/progress.h"
#include "conformance/runner/run_options.h"
#include "conformance/runner/workers.h"
#include "reports/outcome.h"

namespace pipecheck::conformance {

class Stage {
 public:
  using Script = std::function<reports::Outcome(ProcessSubject& subject)>;

  // `copies` is the most that the caller could run at once. This may wait for another pipecheck
  // run, and may start the program once on its own, as a rehearsal.
  Stage(const RunOptions& options, std::size_t copies, Progress& progress);

  // The rehearsal's outcome, if the program did not start or connect. No job can succeed then.
  const std::optional<reports::Outcome>& failure() const { return failure_; }
  // How many jobs may run at once.
  std::size_t jobs() const { return jobs_; }
  // What the user should know, as sentences.
  const std::vector<std::string>& notes() const { return notes_; }

  // A job that runs `script` on a subject not yet started. `limit` comes on top of the start-up.
  Job MakeJob(Script script, Duration limit) const;
  // What the script gave, with its time and the end of stderr. Whatever it threw is the error.
  static reports::Outcome OutcomeOf(const JobResult& result);

 private:
  // Gives whether the program came to the shared endpoint.
  bool Rehearse(Progress& progress);
  void ShareTheNetwork(const RunOptions& options, const std::string& why, Progress& progress);

  SubjectOptions subject_;
  std::size_t jobs_;
  bool isolated_ = false;
  bool unique_names_ = false;
  bool rehearsed_ = false;
  std::unique_ptr<Listener> lock_;
  std::optional<reports::Outcome> failure_;
  std::vector<std::string> notes_;
};

// Why the program must share the machine's network, if it must.
std::optional<std::string> ObstacleToIsolation(const RunOptions& options);

// `seconds`, times the timeout scale.
Duration Scaled(std::chrono::duration<double> seconds, const RunOptions& options);

}  // namespace pipecheck::conformance
