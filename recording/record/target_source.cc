#include "recording/record/target_source.h"

#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <system_error>

#include <fmt/format.h>

#include "process/armnn_preload.h"
#include "process/children.h"
#include "process/placement.h"
#include "process/process_table.h"
#include "recording/record/placement.h"

namespace pipecheck::recording {
namespace {

using namespace std::chrono_literals;

std::atomic<int> caught_signal = 0;

void CatchSignals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    const auto before = std::signal(number, [](int caught) { caught_signal = caught; });
    if (number == SIGHUP && before == SIG_IGN) std::signal(number, SIG_IGN);  // As under nohup.
  }
}

// Any other signal, or an exit status of its own, is how a program takes being told to end.
bool IsCrash(int status) {
  constexpr int kShellsBase = 128;
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - kShellsBase;
  return process::IsFaultSignal(signal);
}

// Raises the limit on descriptors, and gives how many targets that leaves room for.
std::size_t MakeRoom() {
  constexpr rlim_t kEach = 4;  // Two files, and in a proxy two sockets.
  constexpr rlim_t kSpare = 16;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  if (setrlimit(RLIMIT_NOFILE, &raised) == 0) limit = raised;
  const rlim_t used = process::NumberedEntries("/proc/self/fd").size() + kSpare;
  return std::max(limit.rlim_cur, used + kEach) / kEach - used / kEach;
}

}  // namespace

TargetSource::TargetSource(const process::RunOptions& options, const SourceOptions& source,
                           process::Progress& progress)
    : options_(options), source_(source), progress_(progress), peers_(source.peer_user, progress) {
  if (options.command.empty()) return;
  process::OccupyStandardStreams();
  process::SubjectOptions subject =
      PlaceProgram(options,
                   {.endpoint_is_hosts = source.endpoint_is_hosts,
                    .may_redirect = source.relays && options.preload_armnn},
                   progress, lock_);
  subject.takes_ended_peers = true;
  std::map<std::string, std::string>& environment = subject.process.environment;
  if (options.preload_armnn) environment[preload::kStatusVariable] = preload_.emplace().path();
  if (source.relays) environment.erase(process::kNoRelayVariable);
  // The program may become another user, and must still accept this host.
  if (geteuid() != 0) environment[transport::kPeerUserVariable] = std::to_string(geteuid());
  subject_.emplace(std::move(subject));
}

std::unique_ptr<SocketConnection> TargetSource::First() {
  return subject_ ? StartProgram() : AwaitFirst();
}

std::unique_ptr<SocketConnection> TargetSource::StartProgram() try {
  // Until it connects there is nothing to save, and the program dies with this process.
  std::unique_ptr<SocketConnection> connection = Vet(subject_->Start());
  while (!connection) {
    std::unique_ptr<Connection> next =
        subject_->Connect(process::Scaled(options_.startup_seconds * 1s, options_));
    if (!next) throw process::NoVerdict("Only a target of another user connected.");
    connection = Vet(std::move(next));
  }
  CatchSignals();
  capacity_ = MakeRoom();  // Only now, so that the program has the user's limit.
  return connection;
} catch (const process::NoVerdict&) {
  for (const std::string& note : PreloadNotes()) progress_.Say(note);
  throw;
}

std::unique_ptr<SocketConnection> TargetSource::AwaitFirst() {
  const Endpoint endpoint = options_.endpoint.value_or(Endpoint{});
  try {
    listener_.emplace(endpoint);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::address_in_use) throw;
    throw process::NoVerdict(endpoint.ToString() + " is taken by another host, such as gatord.");
  }
  CatchSignals();
  capacity_ = MakeRoom();
  progress_.Say("Waiting for a target at " + listener_->endpoint().ToString() + ".");
  const TimePoint deadline = DeadlineAfter(SystemClock().Now(), source_.first_timeout);
  while (caught_signal == 0) {
    if (auto connection = peers_.Admit(listener_->Accept(50ms))) {
      last_connected_ = SystemClock().Now();
      return connection;
    }
    if (SystemClock().Now() >= deadline) {
      throw process::NoVerdict(
          fmt::format("No target came in {:g} s, which is the --startup-timeout.",
                      std::chrono::duration<double>(source_.first_timeout).count()));
    }
  }
  throw process::NoVerdict("No target came.");
}

// The subject takes only what the program started, whoever's it is, and peers that have ended.
std::unique_ptr<SocketConnection> TargetSource::Vet(std::unique_ptr<Connection> connection) {
  std::unique_ptr<SocketConnection> socket(static_cast<SocketConnection*>(connection.release()));
  if (!socket || source_.peer_user.Accepts(*socket)) return socket;
  const std::optional<int> pid = socket->PeerPid();
  return pid && subject_->process()->Owns(*pid) ? std::move(socket)
                                                : peers_.Admit(std::move(socket));
}

std::unique_ptr<SocketConnection> TargetSource::Accept() {
  if (subject_) return Vet(subject_->Connect({}));
  for (int tries = 0; tries <= SOMAXCONN; ++tries) {
    if (stopped_) ++taken_after_stop_;
    // The queue is empty after this many, unless targets keep coming.
    if (taken_after_stop_ > SOMAXCONN + 1) return nullptr;
    std::unique_ptr<SocketConnection> connection = listener_->Accept({});
    if (!connection) break;
    connection = peers_.Admit(std::move(connection));
    if (!connection) continue;
    last_connected_ = SystemClock().Now();
    return connection;
  }
  if (stopped_) listener_->Close();  // A later target is refused, and so can tell.
  return nullptr;
}

std::unique_ptr<SocketConnection> TargetSource::Another(std::size_t connected) {
  if (!waiting_) waiting_ = Accept();
  if (connected < capacity_) return std::move(waiting_);
  crowded_ = crowded_ || waiting_;
  return nullptr;
}

std::string TargetSource::loss() const {
  if (taken_after_stop_ > SOMAXCONN + 1)
    return "Targets kept connecting after the end of the recording, and the last are not in it.";
  if (!crowded_) return {};
  return fmt::format(
      "More than {} targets were connected at once, which is all that the limit on open files "
      "allows. The others had to wait unanswered, so some of their work may be missing. Raise the "
      "limit (ulimit -Hn).",
      capacity_);
}

bool TargetSource::ProgramHasEnded() {
  const auto note = [this](const std::optional<process::Ending>& ended) {
    const bool failed = ended && ended->known && !ended->normal;
    const bool had_failed = own_ending_ && own_ending_->known && !own_ending_->normal;
    if (!ending() && (!own_ending_ || (failed && !had_failed))) own_ending_ = ended;
    return ended.has_value();
  };
  if (!note(subject_->AwaitEnding({}))) return false;
  // That may have been the first target alone, and a script may start more.
  subject_->process()->Unfollow();
  return note(subject_->AwaitEnding({}));
}

void TargetSource::End() { End(SIGTERM); }

void TargetSource::End(int signal) {
  if (ending()) return;
  if (subject_) {
    ProgramHasEnded();
    ended_before_ = subject_->process()->statuses();
    subject_->process()->Signal(signal);
  }
  deadline_ = SystemClock().Now() + process::Scaled(subject_ ? 3s : 200ms, options_);
}

bool TargetSource::IsOver(bool connected) {
  if (const int signal = caught_signal.exchange(0)) {
    if (ending()) return true;
    End(signal);
  }
  const TimePoint now = SystemClock().Now();
  if (now >= deadline_) return true;
  if (!subject_) {
    if (connected) last_connected_ = now;
    if (ending()) return !connected;
    return !source_.keeps_listening && now - last_connected_ >= process::Scaled(1s, options_);
  }
  const bool ended = ProgramHasEnded();
  // A signal may end a wrapper script at once, while the target under it is still sending.
  return ended && (!ending() || !connected);
}

std::optional<process::Ending> TargetSource::CrashAtEnd() {
  if (!subject_ || !ending()) return std::nullopt;
  for (const auto& [pid, status] : subject_->process()->statuses()) {
    if (!ended_before_.contains(pid) && IsCrash(status)) return process::DescribeStatus(status);
  }
  return std::nullopt;
}

std::set<std::uint32_t> TargetSource::Reported(preload::Fact fact) const {
  return preload_ ? preload_->With(fact) : std::set<std::uint32_t>{};
}

std::vector<std::string> TargetSource::PreloadNotes() const {
  if (!preload_) return {};
  std::vector<std::string> notes = preload_->MissingHooks(source_.relays);
  if (!Reported(preload::Fact::kPoolExhausted).empty()) {
    notes.emplace_back(
        "Arm NN ran out of profiling buffers, even with the preload library's higher limit. It "
        "then "
        "throws an exception into the program.");
  }
  return notes;
}

void TargetSource::Stop() {
  stopped_ = true;
  if (subject_) subject_->Stop();
}

}  // namespace pipecheck::recording
