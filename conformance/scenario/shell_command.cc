#include "conformance/scenario/shell_command.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include <fmt/format.h>

#include "reference/trace/text.h"

namespace pipecheck::conformance::scenario {
namespace {

// Its standard input is the lifeline. A child waits for the end of that, and kills the group.
constexpr const char* kWatchedShell =
    "exec 3<&0 </dev/null; ( (read -r _ <&3; kill -s KILL 0) & ); exec sh -c \"$1\" 3<&-";

std::vector<char*> Pointers(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

}  // namespace

ShellCommand::ShellCommand(const std::string& command, const std::vector<std::string>& variables)
    : output_(std::tmpfile(), std::fclose) {
  std::array<int, 2> ends{};
  if (!output_ || pipe2(ends.data(), O_CLOEXEC) != 0) transport::ThrowLastError("can't run sh");
  const transport::Descriptor far_end(ends[0]);
  lifeline_ = transport::Descriptor(ends[1]);
  const int output = fileno(output_.get());
  fcntl(output, F_SETFD, FD_CLOEXEC);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, far_end.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  std::vector<std::string> words{"sh", "-c", kWatchedShell, "sh", command};
  std::vector<std::string> environment;
  for (char** each = environ; *each != nullptr; ++each) environment.emplace_back(*each);
  environment.insert(environment.end(), variables.begin(), variables.end());
  errno = posix_spawnp(&shell_, "sh", &files, &attributes, Pointers(words).data(),
                       Pointers(environment).data());
  const std::error_code error = transport::LastError();
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  if (error) throw std::system_error(error, "can't run sh");
}

ShellCommand::~ShellCommand() {
  if (status_) return;
  kill(-shell_, SIGKILL);
  waitpid(shell_, nullptr, 0);
}

bool ShellCommand::HasEnded() {
  if (status_) return true;
  int status = -1;  // It stays so if this process ignores SIGCHLD.
  const pid_t ended = waitpid(shell_, &status, WNOHANG);
  if (ended != 0) status_ = status;
  return status_.has_value();
}

bool ShellCommand::CouldNotStart() const {
  constexpr int kNotExecutable = 126;
  constexpr int kNotFound = 127;
  const int status = status_ && WIFEXITED(*status_) ? WEXITSTATUS(*status_) : 0;
  return status == kNotExecutable || status == kNotFound;
}

std::string ShellCommand::Account() const {
  constexpr off_t kShown = 500;
  struct stat file {};
  fstat(fileno(output_.get()), &file);
  std::string said(kShown, '\0');
  const ssize_t size =
      pread(fileno(output_.get()), said.data(), kShown, std::max<off_t>(file.st_size - kShown, 0));
  said.resize(std::max<ssize_t>(size, 0));
  const std::string ending = !status_         ? "did not end in time"
                             : *status_ == -1 ? "ended, and its status was lost"
                             : WIFEXITED(*status_)
                                 ? fmt::format("exited with status {}", WEXITSTATUS(*status_))
                                 : fmt::format("died of signal {}", WTERMSIG(*status_));
  const std::string_view text = trace::Trim(said);
  return fmt::format("The command {}.{}", ending,
                     text.empty() ? "" : fmt::format(" It said \"{}\".", text));
}

}  // namespace pipecheck::conformance::scenario
