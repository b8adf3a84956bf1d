// Where a recording's targets come from, and when it ends. Unlike a case, a recording runs in this
// process, and shows the program's output.
#pragma once

#include <csignal>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "process/process_subject.h"
#include "process/progress.h"
#include "process/run_options.h"
#include "recording/record/peer_check.h"
#include "recording/record/preload_watch.h"

namespace pipecheck::recording {

struct SourceOptions {
  transport::PeerUser peer_user{};
  bool relays = false;  // The preload library, if it is used, guards Arm NN's connection.
  bool endpoint_is_hosts = false;  // See placement.h.
  // These two are for when there is no program.
  bool keeps_listening = false;  // Otherwise it ends soon after the last target has left.
  Duration first_timeout = Duration::max();
};

// A process may have one. SIGINT, SIGTERM and SIGHUP end the recording instead of the process.
class TargetSource {
 public:
  // With a command, this process must have one thread: see placement.h. Without one, it takes the
  // targets of the allowed users that come to the endpoint.
  TargetSource(const process::RunOptions& options, const SourceOptions& source,
               process::Progress& progress);

  // Starts the program, if there is one, and waits for a connection. Throws NoVerdict.
  std::unique_ptr<SocketConnection> First();
  // A further connection, or null at once. `connected` is how many are open now, since there are
  // descriptors for only so many. After Stop it gives those that are still waiting.
  std::unique_ptr<SocketConnection> Another(std::size_t connected);

  // Begins the end: the program is sent SIGTERM, and gets some time to finish.
  void End();
  // Whether the recording is over. Call it often, since it also passes signals on to the program.
  // `connected` says whether some connection is still open.
  bool IsOver(bool connected);
  // Kills the program. Only after this may connections close, because that kills Arm NN.
  void Stop();

  // Null without a program.
  const process::ProcessSubject* subject() const { return subject_ ? &*subject_ : nullptr; }
  bool has_program() const { return subject_.has_value(); }
  // Whether End was called or a signal has come.
  bool ending() const { return deadline_ != TimePoint::max(); }
  const process::RunOptions& options() const { return options_; }
  // A sentence, if targets had to wait for descriptors.
  std::string loss() const;
  // How the program ended, if it did so before it was told to. If it did not fail, and its first
  // target did, then how that ended.
  const std::optional<process::Ending>& own_ending() const { return own_ending_; }
  // After Stop: how the program, or something that it started, crashed once it was told to end.
  std::optional<process::Ending> CrashAtEnd();

  // The processes of which the preload library has reported that.
  std::set<std::uint32_t> Reported(preload::Fact fact) const;
  // Sentences on what that library could not do.
  std::vector<std::string> PreloadNotes() const;

 private:
  void End(int signal);
  std::unique_ptr<SocketConnection> StartProgram();
  std::unique_ptr<SocketConnection> AwaitFirst();
  std::unique_ptr<SocketConnection> Accept();
  std::unique_ptr<SocketConnection> Vet(std::unique_ptr<Connection> connection);
  bool ProgramHasEnded();

  process::RunOptions options_;
  SourceOptions source_;
  process::Progress& progress_;
  PeerCheck peers_;
  std::optional<PreloadWatch> preload_;
  std::unique_ptr<Listener> lock_;
  std::optional<Listener> listener_;
  std::optional<process::ProcessSubject> subject_;
  std::optional<process::Ending> own_ending_;
  std::map<pid_t, int> ended_before_;  // End was called.
  std::size_t capacity_ = 0;
  std::unique_ptr<SocketConnection> waiting_;
  bool crowded_ = false;
  bool stopped_ = false;
  std::size_t taken_after_stop_ = 0;
  TimePoint last_connected_{};
  TimePoint deadline_ = TimePoint::max();
};

}  // namespace pipecheck::recording
