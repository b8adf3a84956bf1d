#include "process/workers.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <string_view>
#include <utility>
#include <vector>

#include "process/isolation.h"
#include "process/pipe.h"
#include "process/process.h"
#include "process/supervisor.h"
#include "process/switchboard.h"

namespace pipecheck::process {
namespace {

// A worker's output ends in one of these.
constexpr char kReturned = 'R';
constexpr char kThrew = 'T';
constexpr char kEndOfPart = '\0';

int worker_output = -1;

void SendToParent(std::string_view rest) {
  while (!rest.empty()) {
    const ssize_t written = write(worker_output, rest.data(), rest.size());
    if (written < 0 && errno != EINTR) _exit(1);
    if (written > 0) rest.remove_prefix(written);
  }
}

[[noreturn]] void BecomeWorker(const Job& job, int output, pid_t parent) {
  setsid();  // The terminal's signals are the parent's to handle.
  HoldInSupervisors(output);
  worker_output = output;
  std::string text;
  try {
    if (job.isolated) EnterPrivateNetwork();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(1);
    text = job.work() + kReturned;
  } catch (const std::exception& error) {
    text = std::string(error.what()) + kThrew;
  } catch (...) {
    _exit(1);  // The caller's stack, which this process has a copy of, must not go on.
  }
  SendToParent(text);
  _exit(0);
}

}  // namespace

void SendPart(std::string_view text) { SendToParent(std::string(text) + kEndOfPart); }

Workers::Workers() {
  OccupyStandardStreams();
  std::signal(SIGCHLD, SIG_DFL);  // If it is ignored, children leave no status.
  sigprocmask(SIG_SETMASK, nullptr, &old_mask_);
  sigset_t held;
  sigemptyset(&held);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&held, number);  // As under nohup.
  }
  interruptions_ = transport::Descriptor(signalfd(-1, &held, SFD_CLOEXEC));
  if (!interruptions_) transport::ThrowLastError("signalfd");
  sigprocmask(SIG_BLOCK, &held, nullptr);
}

Workers::~Workers() {
  for (const Worker& worker : workers_) kill(worker.pid, SIGKILL);
  for (Worker& worker : workers_) {
    while (Receive(worker)) {
    }
    Collect(worker);
  }
  sigprocmask(SIG_SETMASK, &old_mask_, nullptr);
}

void Workers::Start(std::size_t id, const Job& job) {
  Pipe output = MakePipe();
  const pid_t parent = getpid();
  if (job.switchboard != nullptr) {
    switchboard_ = job.switchboard;
    switchboard_->PrepareLine();
  }
  const pid_t pid = fork();
  if (pid < 0) throw NoVerdict(CannotFork(errno));
  if (job.switchboard != nullptr) switchboard_->OnFork(pid);
  if (pid == 0) {
    sigprocmask(SIG_SETMASK, &old_mask_, nullptr);
    BecomeWorker(job, output.write.get(), parent);
  }
  workers_.push_back({id, pid, std::move(output.read),
                      DeadlineAfter(SystemClock().Now(), job.limit),
                      job.has_parts ? std::optional(job.limit) : std::nullopt});
}

// False at the end of the output.
bool Workers::Receive(Worker& worker) {
  std::array<char, 65536> buffer;
  const ssize_t size = read(worker.output.get(), buffer.data(), buffer.size());
  if (size > 0) worker.received.append(buffer.data(), size);
  return size > 0 || (size < 0 && errno == EINTR);
}

std::optional<JobResult> Workers::TakePart(Worker& worker) {
  const std::size_t end =
      worker.limit_of_a_part ? worker.received.find(kEndOfPart) : std::string::npos;
  if (end == std::string::npos) return std::nullopt;
  JobResult part{worker.id, true, worker.received.substr(0, end), /*is_part=*/true};
  worker.received.erase(0, end + 1);
  worker.deadline = DeadlineAfter(SystemClock().Now(), *worker.limit_of_a_part);
  return part;
}

JobResult Workers::Collect(Worker& worker) {
  if (switchboard_ != nullptr) switchboard_->Forget(worker.pid);
  int status = 0;
  while (waitpid(worker.pid, &status, 0) < 0 && errno == EINTR) {
  }
  if (status != 0 || worker.received.empty()) {
    return {worker.id, false,
            worker.overdue ? "pipecheck's worker ran past its time limit."
                           : "pipecheck's worker " + DescribeStatus(status).description + "."};
  }
  const bool returned = worker.received.back() == kReturned;
  worker.received.pop_back();
  return {worker.id, returned, std::move(worker.received)};
}

std::optional<JobResult> Workers::Next(Duration timeout) {
  using std::chrono::milliseconds;
  Clock& clock = SystemClock();
  const TimePoint deadline = DeadlineAfter(clock.Now(), timeout);
  do {
    std::vector<pollfd> watched{{interruptions_.get(), POLLIN},
                                {switchboard_ != nullptr ? switchboard_->listener() : -1, POLLIN}};
    TimePoint wake = std::min(deadline, clock.Now() + std::chrono::hours(1));
    for (Worker& worker : workers_) {
      if (std::optional<JobResult> part = TakePart(worker)) return part;
      watched.push_back({worker.output.get(), POLLIN});
      if (!worker.overdue) wake = std::min(wake, worker.deadline);
    }
    const auto wait = std::max(std::chrono::ceil<milliseconds>(wake - clock.Now()), {});
    if (poll(watched.data(), watched.size(), static_cast<int>(wait.count())) < 0) continue;
    if (watched[0].revents != 0) throw Interrupted();
    if (watched[1].revents != 0) switchboard_->Route();

    auto event = watched.begin() + 1;
    for (auto worker = workers_.begin(); worker != workers_.end(); ++worker) {
      const bool readable = (++event)->revents != 0;
      if (readable && !Receive(*worker)) {
        JobResult result = Collect(*worker);
        workers_.erase(worker);
        return result;
      }
      // One that has begun to answer is only late because we were, after Ctrl-Z for instance.
      if (worker->received.empty() && clock.Now() >= worker->deadline) {
        worker->overdue = true;
        kill(worker->pid, SIGKILL);
      }
    }
  } while (clock.Now() < deadline);
  return std::nullopt;
}

JobResult RunInWorker(const Job& job) {
  Workers workers;
  workers.Start(0, job);
  return workers.Next(Duration::max()).value();
}

}  // namespace pipecheck::process
