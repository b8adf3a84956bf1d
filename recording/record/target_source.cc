#include "recording/record/target_source.h"

#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <system_error>

#include <fmt/format.h>

#include "conformance/runner/launcher.h"
#include "conformance/runner/process_table.h"

namespace pipecheck::conformance {
namespace {

using namespace std::chrono_literals;

std::atomic<int> caught_signal = 0;

void CatchSignals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    const auto before = std::signal(number, [](int caught) { caught_signal = caught; });
    if (number == SIGHUP && before == SIG_IGN) std::signal(number, SIG_IGN);  // As under nohup.
  }
}

// Raises the limit on descriptors, and gives how many targets that leaves room for.
std::size_t MakeRoom() {
  constexpr rlim_t kEach = 4;  // Two files, and in a proxy two sockets.
  constexpr rlim_t kSpare = 8;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  if (setrlimit(RLIMIT_NOFILE, &raised) == 0) limit = raised;
  const rlim_t used = NumberedEntries("/proc/self/fd").size() + kSpare;
  return std::max(limit.rlim_cur, used + kEach) / kEach - used / kEach;
}

}  // namespace

TargetSource::TargetSource(const RunOptions& options, bool keeps_listening, Progress& progress)
    : options_(options), keeps_listening_(keeps_listening), progress_(progress) {
  if (options.command.empty()) return;
  SubjectOptions subject = PrepareToRunHere(options, progress, lock_);
  subject.takes_ended_peers = true;
  subject_.emplace(std::move(subject));
}

std::unique_ptr<Connection> TargetSource::First() {
  if (subject_) {
    // Until it connects there is nothing to save, and the program dies with this process.
    std::unique_ptr<Connection> connection = subject_->Start();
    CatchSignals();
    capacity_ = MakeRoom();  // Only now, so that the program has the user's limit.
    return connection;
  }
  const Endpoint endpoint = options_.endpoint.value_or(Endpoint{});
  try {
    listener_.emplace(endpoint);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::address_in_use) throw;
    throw NoVerdict(endpoint.ToString() + " is taken by another host, such as gatord.");
  }
  CatchSignals();
  capacity_ = MakeRoom();
  progress_.Say("Waiting for a target at " + listener_->endpoint().ToString() + ".");
  while (caught_signal == 0) {
    if (auto connection = listener_->Accept(50ms)) {
      last_connected_ = SystemClock().Now();
      return connection;
    }
  }
  throw NoVerdict("No target came.");
}

std::unique_ptr<Connection> TargetSource::Accept() {
  if (subject_) return subject_->Connect({});
  // The queue is empty after this many, unless targets keep coming.
  if (stopped_ && ++taken_after_stop_ > SOMAXCONN + 1) return nullptr;
  std::unique_ptr<Connection> connection = listener_->Accept({});
  if (connection) last_connected_ = SystemClock().Now();
  if (!connection && stopped_) listener_->Close();  // A later target is refused, and so can tell.
  return connection;
}

std::unique_ptr<Connection> TargetSource::Another(std::size_t connected) {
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
  const auto note = [this](const std::optional<Ending>& ended) {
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
    subject_->process()->Signal(signal);
  }
  deadline_ = SystemClock().Now() + Scaled(subject_ ? 3s : 200ms, options_);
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
    return !keeps_listening_ && now - last_connected_ >= Scaled(1s, options_);
  }
  const bool ended = ProgramHasEnded();
  // A signal may end a wrapper script at once, while the target under it is still sending.
  return ended && (!ending() || !connected);
}

void TargetSource::Stop() {
  stopped_ = true;
  if (subject_) subject_->Stop();
}

}  // namespace pipecheck::conformance
