#include "conformance/runner/attached_subject.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "conformance/runner/restart_command.h"
#include "process/process_table.h"
#include "process/program_files.h"

namespace pipecheck::conformance {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMaxOffered = 64;
constexpr Duration kTunnelTime = 300ms;

}  // namespace

AttachedSubject::AttachedSubject(AttachOptions options) : options_(std::move(options)) {
  if (options_.side == Side::kHost) return;
  listener_ = process::Claim(Side::kTarget, options_.endpoint);
  options_.endpoint = listener_->endpoint();
}

std::optional<AttachedSubject::Local> AttachedSubject::LocalPeerOf(
    const HeldConnection& connection) {
  const std::optional<int> pid = connection.PeerPid();
  if (!pid || process::IsRelay(*pid)) return std::nullopt;
  const std::optional<std::uint64_t> ticks = process::StartTicksOf(*pid);
  return ticks ? std::optional(Local{*pid, *ticks}) : std::nullopt;
}

std::unique_ptr<Connection> AttachedSubject::Start() {
  if (exhausted_) GiveUp(false, {});
  const bool restarts = !options_.restart.empty();
  const std::uint64_t began = process::TicksNow();
  const std::string said = restarts ? Restart() : "";
  if (!restarts) HangUp();

  bool saw_the_old_one = false;
  HeldConnection* const found = Meet(options_.startup_timeout, [&](HeldConnection& offer) {
    const std::optional<Local> peer = LocalPeerOf(offer);
    // Without restarts, another process is judged only in place of one that has ended.
    if (!restarts) return !local_ || peer == local_ || ended();
    const bool old = peer && (peer == local_ || peer->start_ticks < began);
    saw_the_old_one = saw_the_old_one || old;
    return !old;
  });
  if (found == nullptr) {
    exhausted_ = met() && !restarts;
    GiveUp(saw_the_old_one || (restarts && local_ && !ended()), said);
  }
  ++sessions_;
  if (log != nullptr) log->Begin();
  local_ = LocalPeerOf(*found);
  always_local_ = always_local_ && local_;
  if (local_) process::NoteFilesOf(local_->pid, files_);
  declared_pid_.reset();
  if (listener_ && !local_) {
    Clock& clock = SystemClock();
    const TimePoint deadline = clock.Now() + 500ms;
    while (found->LookAhead() && !found->DeclaredPid() && clock.Now() < deadline)
      clock.SleepFor(1ms);
    declared_pid_ = found->DeclaredPid();
  }
  return found->Lend();
}

std::unique_ptr<Connection> AttachedSubject::Connect(Duration timeout) {
  // One that a supervisor has put in its place is no sign that the program survived.
  const HeldConnection* const met = Meet(timeout, [&](HeldConnection& offer) {
    if (local_) return LocalPeerOf(offer) == local_;
    return !declared_pid_ || offer.DeclaredPid() == declared_pid_;
  });
  return met != nullptr ? met->Lend() : nullptr;
}

std::string AttachedSubject::Restart() {
  // Whatever has connected so far is the old program. Left open, it has no cause to try again.
  if (listener_) Accept({});
  used_.splice(used_.end(), offered_);
  TimePoint none_waiting = SystemClock().Now();
  std::string said =
      RunRestartCommand(options_.restart, options_.endpoint, options_.startup_timeout, [&] {
        DrainUsed({});  // It may want to flush before it ends.
        if (listener_) Accept({});
        if (offered_.empty()) none_waiting = SystemClock().Now();
      });
  longest_wait_ = std::max(longest_wait_, SystemClock().Now() - none_waiting);
  // A host that has been signalled may listen a little longer, until its connections close too.
  if (options_.side == Side::kHost) DrainUsed(2s);
  // A target that is slow to end would answer a hang-up with a connection that looks fresh.
  retired_ = std::exchange(used_, {});
  if (!listener_) retired_.clear();
  return said;
}

void AttachedSubject::DrainUsed(Duration limit) {
  Clock& clock = SystemClock();
  for (const TimePoint deadline = clock.Now() + limit;; clock.SleepFor(2ms)) {
    used_.remove_if([](HeldConnection& connection) { return !connection.Drain(); });
    if (used_.empty() || clock.Now() >= deadline) return;
  }
}

void AttachedSubject::HangUp() {
  if (used_.empty()) return;
  DrainUsed(50ms);  // A hang-up with commands unread ends gatord.
  used_.clear();
  // A host that ends with its target should be gone before the next one looks for it.
  if (options_.side == Side::kHost) SystemClock().SleepFor(250ms);
}

void AttachedSubject::Leave() {
  listener_.reset();
  offered_.clear();
  if (met() && !options_.restart.empty()) {
    Restart();
  } else {
    HangUp();
  }
}

bool AttachedSubject::Admit(const SocketConnection& socket) {
  if (options_.peer_user.Accepts(socket)) return true;
  refusal_ =
      fmt::format("A program of the user {0} was turned away. To judge it, give --peer-user {0}.",
                  transport::NameOfUser(socket.PeerUid().value_or(0)));
  return false;
}

void AttachedSubject::Accept(Duration timeout) {
  if (listener_) {
    while (offered_.size() < kMaxOffered) {
      std::unique_ptr<SocketConnection> socket = listener_->Meet({});
      if (!socket) break;
      if (Admit(*socket)) {
        offered_.emplace_back(std::move(socket));
      } else if (refused_.size() < kMaxOffered) {
        refused_.push_back(std::move(socket));
      }
    }
  } else if (auto socket = pipecheck::Connect(options_.endpoint, timeout)) {
    if (!Admit(*socket)) throw process::NoVerdict(refusal_);
    // A tunnel takes the connection first, and closes it if it then finds no host.
    if (!LocalPeerOf(offered_.emplace_back(std::move(socket)))) SystemClock().SleepFor(kTunnelTime);
  }
  offered_.remove_if([](HeldConnection& connection) { return !connection.LookAhead(); });
}

HeldConnection* AttachedSubject::Meet(Duration timeout, const Filter& wanted) {
  Clock& clock = SystemClock();
  for (const TimePoint deadline = DeadlineAfter(clock.Now(), timeout);;
       clock.SleepFor(listener_ ? 2ms : 20ms)) {
    const bool last_try = clock.Now() >= deadline;
    Accept(std::max<Duration>(deadline - clock.Now(), {}));
    if (const auto offer = std::ranges::find_if(offered_, wanted); offer != offered_.end()) {
      used_.splice(used_.end(), offered_, offer);
      return &used_.back();
    }
    if (!listener_) offered_.clear();  // A silent connection would hold some hosts up.
    if (last_try) return nullptr;
  }
}

void AttachedSubject::GiveUp(bool saw_the_old_one, const std::string& said) const {
  std::string message =
      fmt::format("No {} {} in {:g} s.", listener_ ? "target connected to" : "host listened on",
                  options_.endpoint.ToString(),
                  std::chrono::duration<double>(options_.startup_timeout).count());
  if (!refusal_.empty()) throw process::NoVerdict(message + " " + refusal_);
  if (saw_the_old_one) {
    message +=
        " A process from before the restart command is still there: the command must end it.";
  } else if (!options_.restart.empty()) {
    message += " Does the restart command start one?";
  } else if (listener_) {
    message += " Arm NN tries only as it starts, so start it while pipecheck waits.";
  }
  message += " To wait longer, raise --startup-timeout. For another address, give --endpoint.";
  throw process::NoVerdict(said.empty() ? message : message + " The restart command said: " + said);
}

bool AttachedSubject::ended() const {
  return local_ && process::StartTicksOf(local_->pid) != local_->start_ticks;
}

std::optional<process::Ending> AttachedSubject::AwaitEnding(Duration timeout) {
  Clock& clock = SystemClock();
  for (const TimePoint deadline = DeadlineAfter(clock.Now(), timeout); !ended();
       clock.SleepFor(2ms)) {
    if (!local_ || clock.Now() >= deadline) return std::nullopt;
  }
  return process::Ending{.description = "ended", .known = false};
}

process::Observable AttachedSubject::observable() const {
  process::Observable observable{.fresh = !options_.restart.empty(),
                                 .end = local_.has_value(),
                                 .exit_status = false,
                                 .clock = false};
  if (local_) {
    const TimePoint since = process::TimeOfTicks(local_->start_ticks);
    observable.running_since = since;
    // A program that has run for nearly all the uptime could pass off microseconds as nanoseconds.
    observable.clock = since.time_since_epoch() > SystemClock().Now().time_since_epoch() / 500 + 1s;
  }
  return observable;
}

std::optional<process::Usage> AttachedSubject::CurrentUsage() {
  return local_ && !ended() ? process::UsageOf({local_->pid}) : std::nullopt;
}

std::optional<process::Subject::Memory> AttachedSubject::PeakMemory() {
  return local_ && !ended() ? std::optional(process::PeakMemoryOf(local_->pid)) : std::nullopt;
}

}  // namespace pipecheck::conformance
