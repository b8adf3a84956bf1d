// Somebody else's program, with everything that it starts.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "process/children.h"
#include "process/followed_process.h"
#include "process/pipe.h"
#include "process/subject/subject.h"
#include "reference/transport/descriptor.h"

namespace pipecheck::process {

inline constexpr std::size_t kStderrTailSize = 4096;

// What the program gets as standard input and output.
enum class Streams : std::uint8_t { kNull, kPiped, kInherited };

struct ProcessOptions {
  std::vector<std::string> command{};                // Looked up in PATH. No shell reads it.
  std::map<std::string, std::string> environment{};  // On top of this process's.
  Streams streams = Streams::kNull;
  bool show_stderr = false;  // Pass it on too.
  // It stays on this process's terminal and in its group, and writes to standard error by itself.
  bool foreground = false;
  std::string log{};  // Its output is also written to LOG.stdout and LOG.stderr.
  ChildWatch children = ChildWatch::kOfTarget;  // For FindChildren.
};

// The program has its own process group, default signal handling and no core dumps. Neither it nor
// any descendant outlives this object or this process: see supervisor.h. Use it from one thread.
class Process {
 public:
  // Throws NoVerdict, with the likely cause, if the program can't be started.
  explicit Process(const ProcessOptions& options);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  // How it ended by itself. A program that exits with status 0 and leaves others running, as a
  // daemon's starter does, has not ended until they have.
  std::optional<Ending> AwaitEnding(Duration timeout);
  // From now on it has also ended when `pid` has. With `only_failure`, other processes may carry on
  // when that one has not failed. Returns false, and changes nothing, unless it owns `pid`.
  bool Follow(pid_t pid, bool only_failure);
  // Forgets the followed process and its ending.
  void Unfollow() {
    followed_.reset();
    followed_gone_.reset();
    if (supervisor_ != 0) ending_.reset();
  }

  // From now on it has also ended when one of the children that it has now crashes. Gives whether
  // there are new ones.
  bool FindChildren();
  const Children& children() const { return children_; }

  // Whether `pid` is the program or one of its descendants.
  bool Owns(pid_t pid) const;
  // The highest sum of peaks over the program and its descendants that any call has seen.
  std::optional<Subject::Memory> PeakMemory();
  std::optional<Usage> CurrentUsage() const;

  // Lets each of its processes open only so many more descriptors.
  bool LimitDescriptors(std::uint64_t more) const;

  // To the program's process group.
  void Signal(int number);
  // Kills them all and waits until they are gone. Safe to repeat. In the foreground it first ends
  // the followed process, and waits for the user to leave the debugger.
  void Stop();

  // The wait statuses known so far: the program's, and those of orphans that failed.
  const std::map<pid_t, int>& statuses() const { return statuses_; }
  // Null unless the streams are piped.
  PipeConnection* streams() { return streams_.get(); }
  // The last kStderrTailSize bytes at most. Valid after Stop.
  const std::string& stderr_tail() const { return stderr_tail_; }
  const std::string& sanitizer_report() const { return sanitizer_report_; }

 private:
  // False if there was none by the deadline, or will be no more.
  bool ReadNews(TimePoint deadline);
  void LetFinish();
  std::optional<Ending> EndingSoFar(bool followed_is_gone);

  transport::Descriptor lifeline_;
  std::unique_ptr<PipeConnection> streams_;
  pid_t supervisor_ = 0;
  pid_t program_ = 0;
  std::optional<FollowedProcess> followed_;
  std::optional<TimePoint> followed_gone_;
  Children children_;
  int start_error_ = 0;
  std::map<pid_t, int> statuses_;
  int last_status_ = 0;
  bool all_ended_ = false;
  std::optional<Ending> ending_;
  std::optional<Subject::Memory> peak_;
  std::string stderr_tail_;
  std::string sanitizer_report_;
  bool only_failure_ = false;
  bool foreground_ = false;
};

// Throws NoVerdict, with the likely cause, unless that names a file that may be run.
void DemandStartable(const std::string& program);

// The message for an error of fork.
std::string CannotFork(int error);

// A wait status in words.
Ending DescribeStatus(int status);

}  // namespace pipecheck::process
