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
  TargetSource(const RunOptions& options, Progress& progress);

  // Starts the program, if there is one, and waits for a connection. Throws NoVerdict.
  std::unique_ptr<Connection> First();
  // A further connection, or null at once.
  std::unique_ptr<Connection> Another();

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
  // How the program ended, if it did so before it was told to.
  const std::optional<Ending>& own_ending() const { return own_ending_; }

 private:
  void End(int signal);

  RunOptions options_;
  Progress& progress_;
  std::unique_ptr<Listener> lock_;
  std::optional<Listener> listener_;
  std::optional<ProcessSubject> subject_;
  std::optional<Ending> own_ending_;
  TimePoint deadline_ = TimePoint::max();
};

}  // namespace pipecheck::conformance
