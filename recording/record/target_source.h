// Where a recording's targets come from, and when it ends. Unlike a case, a recording runs in this
// process, and shows the program's output.
#pragma once

#include <csignal>
#include <memory>
#include <optional>

#include "conformance/runner/process_subject.h"
#include "conformance/runner/progress.h"
#include "conformance/runner/run_options.h"

namespace pipecheck::conformance {

// A process may have one. SIGINT, SIGTERM and SIGHUP end the recording instead of the process.
class TargetSource {
 public:
  // With a command, this process, which must have one thread, moves into a private network if it
  // can. Without one, any target that comes to the endpoint is taken.
  // Then the recording ends soon after the last target has left, unless `keeps_listening`.
  TargetSource(const RunOptions& options, bool keeps_listening, Progress& progress);

  // Starts the program, if there is one, and waits for a connection. Throws NoVerdict.
  std::unique_ptr<Connection> First();
  // A further connection, or null at once. `connected` is how many are open now, since there are
  // descriptors for only so many. After Stop it gives those that are still waiting.
  std::unique_ptr<Connection> Another(std::size_t connected);

  // Begins the end: the program is sent SIGTERM, and gets some time to finish.
  void End();
  // Whether the recording is over. Call it often, since it also passes signals on to the program.
  // `connected` says whether some connection is still open.
  bool IsOver(bool connected);
  // Kills the program. Only after this may connections close, because that kills Arm NN.
  void Stop();

  // Null without a program.
  const ProcessSubject* subject() const { return subject_ ? &*subject_ : nullptr; }
  bool has_program() const { return subject_.has_value(); }
  // Whether End was called or a signal has come.
  bool ending() const { return deadline_ != TimePoint::max(); }
  const RunOptions& options() const { return options_; }
  // A sentence, if targets had to wait for descriptors.
  std::string loss() const;
  // How the program ended, if it did so before it was told to. If it did not fail, and its first
  // target did, then how that ended.
  const std::optional<Ending>& own_ending() const { return own_ending_; }

 private:
  void End(int signal);
  std::unique_ptr<Connection> Accept();
  bool ProgramHasEnded();

  RunOptions options_;
  bool keeps_listening_;
  Progress& progress_;
  std::unique_ptr<Listener> lock_;
  std::optional<Listener> listener_;
  std::optional<ProcessSubject> subject_;
  std::optional<Ending> own_ending_;
  std::size_t capacity_ = 0;
  std::unique_ptr<Connection> waiting_;
  bool crowded_ = false;
  bool stopped_ = false;
  std::size_t taken_after_stop_ = 0;
  TimePoint last_connected_{};
  TimePoint deadline_ = TimePoint::max();
};

}  // namespace pipecheck::conformance
