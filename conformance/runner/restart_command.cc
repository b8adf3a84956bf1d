#include "conformance/runner/restart_command.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include <fmt/format.h>

#include "process/process.h"
#include "process/process_table.h"
#include "reference/trace/text.h"

namespace pipecheck::conformance {
namespace {

[[noreturn]] void BecomeShell(const std::string& command, const Endpoint& endpoint, int output) {
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  close(output);
  std::signal(SIGPIPE, SIG_DFL);  // If it stayed ignored, that would hide a real fault.
  setenv(kEndpointVariable, endpoint.ToString().c_str(), 1);
  execlp("sh", "sh", "-c", command.c_str(), nullptr);
  std::perror("sh");
  _exit(127);
}

std::string EndOfOutput(int fd) {
  constexpr off_t kShown = 500;
  struct stat file {};
  fstat(fd, &file);
  std::string text(kShown, '\0');
  const ssize_t size = pread(fd, text.data(), kShown, std::max<off_t>(file.st_size - kShown, 0));
  text.resize(std::max<ssize_t>(size, 0));
  return std::string(trace::Trim(text));
}

}  // namespace

std::string RunRestartCommand(const std::string& command, const Endpoint& endpoint,
                              Duration timeout, const std::function<void()>& meanwhile) {
  // A pipe would kill a program that inherited it, as soon as nobody reads.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> output(std::tmpfile(), std::fclose);
  if (!output) transport::ThrowLastError("can't create a temporary file");
  std::signal(SIGCHLD, SIG_DFL);  // If it is ignored, there is no status to wait for.
  const pid_t shell = fork();
  if (shell < 0) throw process::NoVerdict(process::CannotFork(errno));
  if (shell == 0) BecomeShell(command, endpoint, fileno(output.get()));

  Clock& clock = SystemClock();
  const TimePoint deadline = DeadlineAfter(clock.Now(), timeout);
  int status = 0;
  std::string failure;
  while (waitpid(shell, &status, WNOHANG) == 0) {
    if (clock.Now() >= deadline) {
      for (const pid_t pid : process::DescendantsOf(shell)) kill(pid, SIGKILL);
      kill(shell, SIGKILL);
      waitpid(shell, &status, 0);
      failure = fmt::format(
          "did not return in {:g} s. It must leave the program running in the background. If it is "
          "only slow, raise --startup-timeout",
          std::chrono::duration<double>(timeout).count());
      break;
    }
    meanwhile();
    clock.SleepFor(std::chrono::milliseconds(2));
  }
  if (failure.empty() && status != 0) failure = process::DescribeStatus(status).description;
  std::string said = EndOfOutput(fileno(output.get()));
  if (failure.empty()) return said;
  throw process::NoVerdict(
      fmt::format("The restart command {}.{}{}", failure, said.empty() ? "" : " It said: ", said));
}

}  // namespace pipecheck::conformance
