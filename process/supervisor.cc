#include "process/supervisor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "process/elf_file.h"
#include "process/pipe.h"
#include "process/process_table.h"
#include "process/sanitizer_watch.h"
#include "reference/transport/descriptor.h"

namespace pipecheck::process {
namespace {

using namespace std::chrono_literals;
using transport::Descriptor;

int held_in_supervisors = -1;

// Drops what an exec would drop. A supervisor that held its owner's sockets would hide a hang-up.
void CloseOwnersDescriptors(const SupervisorDescriptors& keep) {
  const std::array kept{keep.lifeline, keep.input, keep.output, keep.error_log,
                        held_in_supervisors};
  for (const int fd : NumberedEntries("/proc/self/fd")) {
    const int flags = fcntl(fd, F_GETFD);
    if (flags > 0 && (flags & FD_CLOEXEC) != 0 && std::ranges::count(kept, fd) == 0) close(fd);
  }
}

// Returns only if the program can't be run.
void BecomeProgram(const ProcessOptions& options, const std::array<int, 3>& streams) {
  if (!options.foreground) setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int fd = 0; fd < 3; ++fd) {
    if (streams[fd] >= 0) dup2(streams[fd], fd);
  }

  // Ignored and blocked signals survive an exec, and an ignored SIGPIPE would hide a real fault.
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);

  // A limit of 1 also stops dumps that are piped to a crash reporter, which 0 does not.
  rlimit core{};
  getrlimit(RLIMIT_CORE, &core);
  core.rlim_cur = std::min<rlim_t>(1, core.rlim_max);
  if (!options.foreground) setrlimit(RLIMIT_CORE, &core);

  for (const auto& [name, value] : options.environment) setenv(name.c_str(), value.c_str(), 1);
  std::vector<std::string> words = options.command;
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  // execvp would give a program for another machine to the shell, as a script.
  const std::string path = FindProgram(words[0]);
  const bool is_binary = path.find('/') != std::string::npos && ReadElf(path);
  is_binary ? execv(path.c_str(), arguments.data()) : execvp(arguments[0], arguments.data());
}

class Supervisor {
 public:
  Supervisor(const ProcessOptions& options, const SupervisorDescriptors& descriptors)
      : options_(options), lifeline_(descriptors.lifeline), error_log_(descriptors.error_log) {
    if (!options.foreground) setsid();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_NAME, "prog-supervisor");  // So that killing pipecheck by name spares it.
    std::signal(SIGCHLD, SIG_DFL);
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, nullptr);
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    child_signals_ = Descriptor(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
    if (!child_signals_) transport::ThrowLastError("signalfd");
  }

  void Start(Descriptor input, Descriptor output) {
    Pipe errors = options_.foreground ? Pipe{} : MakePipe();
    // A wrapper may send standard error on to standard output.
    if (!options_.foreground && options_.streams == Streams::kNull) {
      Pipe watched = MakePipe();
      stdout_ = std::move(watched.read);
      output_log_ = std::exchange(output, std::move(watched.write));
    }
    Pipe failure = MakePipe();
    program_ = fork();
    if (program_ < 0) transport::ThrowLastError("fork");
    int error = 0;
    if (program_ == 0) {
      BecomeProgram(options_, {input.get(), output.get(), errors.write.get()});
      error = errno;
      _exit(write(failure.write.get(), &error, sizeof error) > 0 ? 127 : 126);
    }
    failure.write = {};
    stderr_ = std::move(errors.read);
    const bool failed = read(failure.read.get(), &error, sizeof error) > 0;
    Tell({failed ? SupervisorNews::Kind::kNotStarted : SupervisorNews::Kind::kStarted, program_,
          error});
  }

  void WatchUntilLifelineEnds() {
    std::array<pollfd, 4> watched{};
    while (watched[0].revents == 0) {
      watched = {{{lifeline_, POLLIN},
                  {child_signals_.get(), POLLIN},
                  {stderr_.get(), POLLIN},
                  {stdout_.get(), POLLIN}}};
      poll(watched.data(), watched.size(), -1);
      if (watched[1].revents != 0) Reap();
      if (watched[2].revents != 0) ReadStderr();
      if (watched[3].revents != 0) ReadStdout();
    }
  }

  void KillAll() {
    // Only an unreaped leader keeps its group's number from being used again.
    if (!program_reaped_) kill(options_.foreground ? program_ : -program_, SIGKILL);
    // A process that became another user's, or is stuck in a driver, may never go.
    Clock& clock = SystemClock();
    const TimePoint give_up = clock.Now() + 5s;
    TimePoint next_search = clock.Now() + (program_reaped_ ? 0ms : 10ms);
    for (Reap(); !all_ended_ && clock.Now() < give_up; Reap()) {
      if (transport::AwaitReady(child_signals_.get(), POLLIN, next_search)) continue;
      for (const pid_t pid : DescendantsOf(getpid())) kill(pid, SIGKILL);
      next_search = clock.Now() + 10ms;
    }
    while (clock.Now() < give_up && transport::AwaitReady(stderr_.get(), POLLIN, {})) ReadStderr();
    while (clock.Now() < give_up && transport::AwaitReady(stdout_.get(), POLLIN, {})) ReadStdout();
    sanitizers_.Feed("\n");
    sanitizers_on_stdout_.Feed("\n");
    Tell({SupervisorNews::Kind::kSanitizerReport},
         (sanitizers_.report().empty() ? sanitizers_on_stdout_ : sanitizers_).report());
    Tell({SupervisorNews::Kind::kStderr}, tail_);
  }

  void Tell(const SupervisorNews& news, std::string_view text = {}) const {
    std::string message(reinterpret_cast<const char*>(&news), sizeof news);
    message += text;
    send(lifeline_, message.data(), message.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  }

 private:
  // Each ending is told before its process disappears, so an owner that finds it gone has the news.
  void Reap() {
    signalfd_siginfo pending{};
    while (read(child_signals_.get(), &pending, sizeof pending) > 0) {
    }
    while (!all_ended_) {
      siginfo_t child{};
      if (waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) != 0) {
        all_ended_ = true;
        Tell({SupervisorNews::Kind::kAllEnded});
      }
      if (child.si_pid == 0) return;
      const int status = child.si_code == CLD_EXITED ? W_EXITCODE(child.si_status, 0)
                                                     : W_EXITCODE(0, child.si_status);
      const bool is_program = child.si_pid == program_ && !program_reaped_;
      program_reaped_ |= is_program;
      // The owner may not be reading, and the lifeline must keep room for the last messages.
      if (is_program || (status != 0 && ++failed_orphans_ <= 32)) {
        Tell({SupervisorNews::Kind::kEnded, child.si_pid, status});
      }
      waitpid(child.si_pid, nullptr, 0);
    }
  }

  // Closes the pipe at its end. The text is valid until the next call.
  std::string_view Read(Descriptor& pipe) {
    const ssize_t size = read(pipe.get(), buffer_.data(), buffer_.size());
    if (size > 0) return {buffer_.data(), static_cast<std::size_t>(size)};
    pipe = {};
    return {};
  }

  void ReadStdout() {
    const std::string_view text = Read(stdout_);
    WriteToLog(output_log_.get(), text);
    sanitizers_on_stdout_.Feed(text);
  }

  void ReadStderr() {
    const std::string_view text = Read(stderr_);
    WriteToLog(options_.show_stderr ? STDERR_FILENO : error_log_, text);
    sanitizers_.Feed(text);
    tail_ += text;
    if (tail_.size() <= kStderrTailSize) return;
    // It starts with a whole line if it can, since half a secret would not be recognised.
    const std::size_t excess = tail_.size() - kStderrTailSize;
    const std::size_t line = tail_.find('\n', excess - 1) + 1;
    tail_.erase(0, line > 0 && line < tail_.size() ? line : excess);
  }

  static_assert(SanitizerWatch::kMostBytes <= kStderrTailSize, "It must fit into one message.");

  const ProcessOptions& options_;
  int lifeline_;
  int error_log_;
  SanitizerWatch sanitizers_;
  SanitizerWatch sanitizers_on_stdout_;
  Descriptor child_signals_;
  Descriptor stderr_;
  Descriptor stdout_;
  Descriptor output_log_;
  std::array<char, 65536> buffer_{};
  std::string tail_;
  pid_t program_ = 0;
  bool program_reaped_ = false;
  bool all_ended_ = false;
  std::uint64_t failed_orphans_ = 0;
};

}  // namespace

void BecomeSupervisor(const ProcessOptions& options, SupervisorDescriptors descriptors) {
  try {
    CloseOwnersDescriptors(descriptors);
    Supervisor supervisor(options, descriptors);
    supervisor.Start(Descriptor(descriptors.input), Descriptor(descriptors.output));
    supervisor.WatchUntilLifelineEnds();
    supervisor.KillAll();
  } catch (const std::system_error& error) {
    const SupervisorNews news{SupervisorNews::Kind::kNotStarted, 0, error.code().value()};
    send(descriptors.lifeline, &news, sizeof news, MSG_NOSIGNAL);
  }
  _exit(0);
}

void HoldInSupervisors(int fd) { held_in_supervisors = fd; }

}  // namespace pipecheck::process
