// Decides how copies of a program can be run on this machine, and makes the jobs that run them.
//
//   private networks possible            each copy in its own, side by side
//   else, it honours PIPECHECK_ENDPOINT  each on a name of its own, side by side
//   else, a target on an abstract name   all on that name, side by side, through a switchboard
//   else                                 one at a time, under the endpoint's lock
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "process/placement.h"
#include "process/process_limit.h"
#include "process/process_subject.h"
#include "process/progress.h"
#include "process/run_options.h"
#include "process/switchboard.h"
#include "process/workers.h"
#include "reports/verdict/outcome.h"

namespace pipecheck::conformance {

class Launcher {
 public:
  using Script = std::function<reports::Outcome(process::ProcessSubject& subject)>;

  // `copies` is the most that the caller could run at once. This may wait for another pipecheck
  // run, and may start the program once on its own, to see how it connects.
  Launcher(const process::RunOptions& options, std::size_t copies, process::Progress& progress);

  // That start's outcome, if the program did not start or connect. No job can succeed then.
  const std::optional<reports::Outcome>& failure() const { return failure_; }
  // How many jobs may run at once.
  std::size_t jobs() const { return jobs_; }
  // What the user should know, as sentences.
  const std::vector<std::string>& notes() const { return notes_; }

  // Whether one process can serve several cases.
  bool can_keep_program() const;
  Side side() const { return subject_.side; }

  // A job that runs `script` on a subject not yet started. `limit` comes on top of the start-up.
  // With a name, its output and trace go to the options' log folder. No other job may run beside
  // one that is `alone`.
  process::Job MakeJob(Script script, Duration limit, const std::string& name = {},
                       bool alone = false) const;
  // What the script gave, with its time and the end of stderr. Whatever it threw is the error.
  static reports::Outcome OutcomeOf(const process::JobResult& result);

  // Why a job that has an error might succeed alone.
  enum class Obstacle : char { kNone = '-', kSharedName = 'N', kOtherCopies = 'C' };
  static Obstacle ObstacleOf(const process::JobResult& result);

  // A job that is alone, and whose work sends an outcome after each `limit` at most.
  process::Job MakeLongJob(std::function<void(process::ProcessSubject&)> work,
                           Duration limit) const;
  // In that job: runs a script, and adds to its outcome what MakeJob would.
  reports::Outcome Play(const Script& script, process::ProcessSubject& subject) const;
  static void Send(const reports::Outcome& outcome);

 private:
  // Gives whether the program came to the shared endpoint.
  bool StartOnce(process::Progress& progress);
  process::SubjectOptions OptionsOfAJob(bool alone) const;
  Duration WithOverhead(Duration limit) const;
  void Warn(const std::string& caveat);
  void FitProcessLimit(const process::ProcessLimit& limit);
  void ShareTheNetwork(const process::RunOptions& options, const std::string& why,
                       process::Progress& progress);

  process::SubjectOptions subject_;
  std::size_t jobs_;
  std::string log_dir_;
  std::string caveat_;        // What the machine may have done to the program, as sentences.
  std::int64_t threads_ = 1;  // The program's, when it connects.
  bool isolated_ = false;
  bool unique_names_ = false;
  bool started_once_ = false;
  bool on_tcp_ = false;
  std::unique_ptr<Listener> lock_;
  std::unique_ptr<process::Switchboard> switchboard_;
  std::optional<reports::Outcome> failure_;
  std::vector<std::string> notes_;
};

}  // namespace pipecheck::conformance
