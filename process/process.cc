#include "process/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <utility>

#include <fmt/format.h>

#include "process/countdown.h"
#include "process/elf_file.h"
#include "process/process_limit.h"
#include "process/process_table.h"
#include "process/supervisor.h"

namespace pipecheck::process {
namespace {

std::string SignalName(int number) {
  const char* name = sigabbrev_np(number);
  return name != nullptr ? fmt::format("SIG{}", name) : fmt::format("signal {}", number);
}

std::string StartHint(const std::string& program, int error) {
  struct stat file {};
  const bool exists = stat(program.c_str(), &file) == 0;
  const auto has = [&](char letter) { return program.find(letter) != std::string::npos; };
  if (exists && S_ISDIR(file.st_mode)) return " It is a folder.";
  if (error == EACCES) return " Is it executable (chmod +x)?";
  if (std::string hint = ForeignProgramHint(FindProgram(program)); !hint.empty()) return hint;
  if (error != ENOENT) return ProcessLimitHint(error);
  if (exists && !has('/')) return fmt::format(" For the file in this folder, write ./{}.", program);
  if (exists) {
    return " The file is there, so its interpreter or loader is missing. A script with CRLF line "
           "ends gives this error too.";
  }
  if (has(' ')) return " Give the command as separate words, or run it with sh -c.";
  if (has('=')) return " To set a variable, start the command with env.";
  return {};
}

[[noreturn]] void CannotStart(const std::string& program, int error) {
  throw NoVerdict(fmt::format("Can't start \"{}\": {}.{}", program, std::strerror(error),
                              StartHint(program, error)));
}

transport::Descriptor OpenLog(const std::string& stem, const char* suffix) {
  if (stem.empty()) return {};
  const std::string path = stem + suffix;
  transport::Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file) transport::ThrowLastError("cannot write " + path);
  return file;
}

}  // namespace

void DemandStartable(const std::string& program) {
  const std::string path = FindProgram(program);
  if (path.find('/') == std::string::npos) CannotStart(program, ENOENT);
  if (access(path.c_str(), X_OK) != 0) CannotStart(program, errno);
  if (std::filesystem::is_directory(path)) CannotStart(program, EACCES);
}

std::string CannotFork(int error) {
  return fmt::format("Can't start a process: {}.{}", std::strerror(error), ProcessLimitHint(error));
}

Ending DescribeStatus(int status) {
  if (WIFSIGNALED(status))
    return {.description = "died of " + SignalName(WTERMSIG(status)), .signal = WTERMSIG(status)};
  const int code = WEXITSTATUS(status);
  Ending ending{code == 0, fmt::format("exited with status {}", code)};
  if (code > 128 && sigabbrev_np(code - 128) != nullptr) {
    ending.signal = code - 128;
    ending.description += ", which is how a shell reports " + SignalName(ending.signal);
  }
  return ending;
}

Process::Process(const ProcessOptions& options)
    : children_(options.children), foreground_(options.foreground) {
  if (options.command.empty()) throw NoVerdict("There is no command to run.");
  OccupyStandardStreams();
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    transport::ThrowLastError("can't create a socket pair");
  }
  lifeline_ = transport::Descriptor(ends[0]);
  {
    const transport::Descriptor supervisors_end(ends[1]);
    Pipe input;
    Pipe output;
    transport::Descriptor output_log = OpenLog(options.log, ".stdout");
    const transport::Descriptor error_log = OpenLog(options.log, ".stderr");
    if (options.streams == Streams::kPiped) {
      input = MakePipe();
      output = MakePipe();
      streams_ = std::make_unique<PipeConnection>(std::move(output.read), std::move(input.write),
                                                  std::move(output_log));
    } else if (options.streams == Streams::kNull) {
      input.read = transport::Descriptor(open("/dev/null", O_RDONLY | O_CLOEXEC));
      output.write = output_log ? std::move(output_log)
                                : transport::Descriptor(open("/dev/null", O_WRONLY | O_CLOEXEC));
    }
    supervisor_ = fork();
    if (supervisor_ < 0) throw NoVerdict(CannotFork(errno));
    if (supervisor_ == 0) {
      BecomeSupervisor(
          options, {supervisors_end.get(), input.read.get(), output.write.get(), error_log.get()});
    }
  }
  ReadNews(TimePoint::max());
  if (program_ == 0) {
    Stop();
    CannotStart(options.command.front(), start_error_);
  }
}

Process::~Process() { Stop(); }

bool Process::ReadNews(TimePoint deadline) {
  if (!lifeline_ || !transport::AwaitReady(lifeline_.get(), POLLIN, deadline)) return false;
  std::array<char, sizeof(SupervisorNews) + kStderrTailSize> message;
  const ssize_t size = recv(lifeline_.get(), message.data(), message.size(), 0);
  if (size < static_cast<ssize_t>(sizeof(SupervisorNews))) {
    // If the supervisor was killed, the program went with it.
    statuses_.emplace(program_, W_EXITCODE(0, SIGKILL));
    all_ended_ = true;
    lifeline_ = {};
    return false;
  }
  SupervisorNews news;
  std::memcpy(&news, message.data(), sizeof news);
  switch (news.kind) {
    case SupervisorNews::Kind::kStarted:
      program_ = news.pid;
      break;
    case SupervisorNews::Kind::kNotStarted:
      start_error_ = news.value;
      break;
    case SupervisorNews::Kind::kEnded:
      statuses_.emplace(news.pid, news.value);
      last_status_ = news.value;
      break;
    case SupervisorNews::Kind::kAllEnded:
      all_ended_ = true;
      break;
    case SupervisorNews::Kind::kSanitizerReport:
      sanitizer_report_.assign(message.data() + sizeof news, size - sizeof news);
      break;
    case SupervisorNews::Kind::kStderr:
      stderr_tail_.assign(message.data() + sizeof news, size - sizeof news);
      break;
  }
  return true;
}

std::optional<Ending> Process::EndingSoFar(bool followed_is_gone) {
  const auto program = statuses_.find(program_);
  const bool has_failed = program != statuses_.end() && program->second != 0;
  // A wrapper's status may hide a crash that it has seen.
  if (has_failed && (DescribeStatus(program->second).signal != 0 || !children_.FirstCrash()))
    return DescribeStatus(program->second);
  if (const std::optional<Children::Crash>& crash = children_.FirstCrash()) {
    return Ending{.description = fmt::format("lost its child process \"{}\", which died of {}",
                                             crash->name, SignalName(crash->signal)),
                  .signal = crash->signal};
  }
  if (followed_is_gone) {
    const auto reported = statuses_.find(followed_->pid());
    const std::optional<int> status =
        reported != statuses_.end() ? reported->second : followed_->Status();
    if (only_failure_ && status.value_or(0) == 0) {
      followed_.reset();
      return EndingSoFar(false);
    }
    if (status) return DescribeStatus(*status);
    // A wrapper may be about to pass the status on.
    const TimePoint now = SystemClock().Now();
    if (!followed_gone_) followed_gone_ = now;
    if (!all_ended_ && now < *followed_gone_ + std::chrono::milliseconds(200)) return std::nullopt;
    return Ending{.description = "ended", .known = false};
  }
  return all_ended_ && !followed_ && program != statuses_.end()
             ? std::optional(DescribeStatus(last_status_))
             : std::nullopt;
}

std::optional<Ending> Process::AwaitEnding(Duration timeout) {
  // A followed process that has a living parent ends without news.
  constexpr std::chrono::milliseconds kGlance(10);
  Countdown countdown(timeout);
  while (!ending_ && supervisor_ != 0) {
    const bool followed_is_gone = followed_ && followed_->HasEnded();
    while (ReadNews({})) {
    }
    ending_ = EndingSoFar(followed_is_gone);
    if (ending_ || countdown.Over()) break;
    ReadNews(SystemClock().Now() + std::min<Duration>(countdown.Left(), kGlance));
  }
  return ending_;
}

bool Process::Follow(pid_t pid, bool only_failure) {
  // The handle comes first. If the process ended between the two steps, its status would be lost.
  FollowedProcess followed(pid);
  if (!Owns(pid)) return false;
  followed_ = std::move(followed);
  only_failure_ = only_failure;
  return true;
}

bool Process::FindChildren() {
  return supervisor_ != 0 &&
         children_.Find(supervisor_, {program_, followed_ ? followed_->pid() : program_});
}

bool Process::Owns(pid_t pid) const {
  return supervisor_ != 0 && (pid == program_ || IsDescendant(pid, supervisor_));
}

std::optional<Subject::Memory> Process::PeakMemory() {
  if (supervisor_ == 0) return peak_;
  Subject::Memory sum;
  for (const pid_t pid : DescendantsOf(supervisor_)) {
    const Subject::Memory one = PeakMemoryOf(pid);
    sum.resident += one.resident;
    sum.reserved += one.reserved;
  }
  if (sum.reserved != 0) {
    const Subject::Memory before = peak_.value_or(sum);
    peak_ = {std::max(before.resident, sum.resident), std::max(before.reserved, sum.reserved)};
  }
  return peak_;
}

std::optional<Usage> Process::CurrentUsage() const {
  return supervisor_ != 0 ? UsageOf(DescendantsOf(supervisor_)) : std::nullopt;
}

bool Process::LimitDescriptors(std::uint64_t more) const {
  bool limited = false;
  for (const pid_t pid : supervisor_ != 0 ? DescendantsOf(supervisor_) : std::vector<pid_t>{}) {
    const rlim_t most = NumberedEntries(fmt::format("/proc/{}/fd", pid).c_str()).size() + more;
    const rlimit limit{most, most};
    limited = prlimit(pid, RLIMIT_NOFILE, &limit, nullptr) == 0 || limited;
  }
  return limited;
}

void Process::Signal(int number) {
  if (supervisor_ != 0 && !AwaitEnding({})) kill(-program_, number);
}

void Process::LetFinish() {
  if (!followed_) return;
  for (const int number : {SIGTERM, SIGKILL}) {
    if (!followed_->HasEnded()) kill(followed_->pid(), number);
    for (Countdown grace(std::chrono::seconds(5)); !followed_->HasEnded() && !grace.Over();)
      SystemClock().SleepFor(Countdown::kGlance);
  }
  while (!statuses_.contains(program_) && ReadNews(TimePoint::max())) {
  }
}

void Process::Stop() {
  if (supervisor_ == 0) return;
  AwaitEnding({});  // What happens after this is our doing.
  if (foreground_) LetFinish();
  shutdown(lifeline_.get(), SHUT_WR);
  while (ReadNews(TimePoint::max())) {
  }
  while (waitpid(supervisor_, nullptr, 0) < 0 && errno == EINTR) {
  }
  supervisor_ = 0;
}

}  // namespace pipecheck::process
