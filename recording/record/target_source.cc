#include "recording/record/target_source.h"

#include <atomic>
#include <chrono>
#include <system_error>

#include "conformance/runner/stage.h"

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

}  // namespace

TargetSource::TargetSource(const RunOptions& options, Progress& progress)
    : options_(options), progress_(progress) {
  if (!options.command.empty()) subject_.emplace(PrepareToRunHere(options, progress, lock_));
}

std::unique_ptr<Connection> TargetSource::First() {
  if (subject_) {
    // Until it connects there is nothing to save, and the program dies with this process.
    std::unique_ptr<Connection> connection = subject_->Start();
    CatchSignals();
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
  progress_.Say("Waiting for a target at " + listener_->endpoint().ToString() + ".");
  while (caught_signal == 0) {
    if (auto connection = listener_->Accept(50ms)) return connection;
  }
  throw NoVerdict("No target came.");
}

std::unique_ptr<Connection> TargetSource::Another() {
  if (subject_) return subject_->Connect({});
  return ending() ? nullptr : listener_->Accept({});
}

void TargetSource::End() { End(SIGTERM); }

void TargetSource::End(int signal) {
  if (ending()) return;
  if (subject_) {
    own_ending_ = subject_->AwaitEnding({});
    subject_->process()->Signal(signal);
  }
  deadline_ = SystemClock().Now() + Scaled(subject_ ? 3s : 200ms, options_);
}

bool TargetSource::IsOver(bool connected) {
  if (const int signal = caught_signal.exchange(0)) {
    if (ending()) return true;
    End(signal);
  }
  if (SystemClock().Now() >= deadline_) return true;
  if (!subject_) return !connected;
  const std::optional<Ending> ended = subject_->AwaitEnding({});
  if (!ending()) own_ending_ = ended;
  // A signal may end a wrapper script at once, while the target under it is still sending.
  return ended && (!ending() || !connected);
}

void TargetSource::Stop() {
  if (subject_) subject_->Stop();
}

}  // namespace pipecheck::conformance
