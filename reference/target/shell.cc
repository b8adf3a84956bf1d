#include "reference/target/shell.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <exception>
#include <string>
#include <system_error>
#include <utility>

#include "reference/target/quiet_thread.h"
#include "reference/target/settings.h"
#include "reference/transport/stream_socket.h"

namespace pipecheck::target {
namespace {

// For use in a catch block.
std::string DescribeException() {
  try {
    throw;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an unknown exception";
  }
}

}  // namespace

Profiler::Shell::Shell(ProfilerOptions options)
    : session_(std::move(options), [this] { send_thread_.Wake(); }),
      capture_thread_(*session_.options().clock, [this] { return Capture(); }) {
  Watch();
}

Profiler::Shell::~Shell() {
  Stop();
  StopWatching();
}

void Profiler::Shell::Start() {
  Dialer dial;
  try {
    dial = MakeDialer(options());
  } catch (const std::invalid_argument& error) {
    Report({ErrorKind::kUsage, error.what()});
    return;
  }
  const std::lock_guard lifecycle(lifecycle_mutex_);
  if (IsRunning()) return;
  capture_thread_.Start();
  try {
    const std::lock_guard lock(mutex_);
    stopping_ = false;
    session_.Start();
    connect_thread_ = StartQuietThread([this, dial = std::move(dial)] { ConnectAndServe(dial); });
  } catch (...) {
    capture_thread_.Stop();
    throw;
  }
}

void Profiler::Shell::Stop() {
  const std::lock_guard lifecycle(lifecycle_mutex_);
  if (!connect_thread_.joinable()) return;
  WaitUntilSent(options().stop_timeout);
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    if (connection_ != nullptr) connection_->Close();
    changed_.notify_all();
  }
  connect_thread_.join();
  capture_thread_.Stop();
}

bool Profiler::Shell::WaitForHost(Duration timeout) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, std::min(timeout, kNever),
                           [&] { return session_.state() == State::kActive; });
}

bool Profiler::Shell::WaitUntilSent(Duration timeout) {
  const TimePoint deadline = SystemClock().Now() + std::min(timeout, kNever);
  std::unique_lock lock(mutex_);
  CounterSender& counters = session_.counters();
  bool whole = true;
  if (!backends_.empty() && counters.next_capture()) {
    const std::uint64_t ticket = ++collections_asked_;
    capture_thread_.Wake();
    whole = changed_.wait_until(lock, deadline, [&] { return collections_done_ >= ticket; });
  }
  // With a full outbox, the capture has to wait for room.
  changed_.wait_until(lock, deadline, [&] { return counters.has_room(); });
  whole = counters.CaptureChanges(Now()) && whole;
  lock.unlock();
  return send_thread_.WaitUntilSent(deadline - SystemClock().Now()) && whole;
}

std::size_t Profiler::Shell::AddBackend(std::shared_ptr<Backend> backend) {
  const std::lock_guard lock(mutex_);
  backends_.push_back(std::make_unique<BackendLink>(BackendLink{std::move(backend)}));
  return backends_.size() - 1;
}

void Profiler::Shell::CaptureJob(JobPhase phase, std::uint64_t object_id) {
  if (!job_selected_.load(std::memory_order_relaxed)) return;
  std::unique_lock lock(mutex_);
  CounterSender& counters = session_.counters();
  if (options().when_full == WhenFull::kBlock) {
    changed_.wait(lock, [&] { return counters.has_room() || counters.job_object() != object_id; });
  }
  counters.CaptureJob(phase, object_id, Now());
  send_thread_.Wake();
}

void Profiler::Shell::ConnectAndServe(const Dialer& dial) {
  std::string last_failure;
  while (true) {
    bool refused = false;
    try {
      refused = !Dial(dial, last_failure);
    } catch (const std::bad_alloc&) {
      if (std::exchange(last_failure, kOutOfMemory) != kOutOfMemory)
        Report({ErrorKind::kConnection, kOutOfMemory});
    }
    const Duration pause =
        std::max(options().retry_interval, refused ? kPauseAfterRefusal : Duration{});
    std::unique_lock lock(mutex_);
    if (changed_.wait_for(lock, pause, [&] { return stopping_; })) return;
  }
}

bool Profiler::Shell::Dial(const Dialer& dial, std::string& last_failure) {
  std::unique_ptr<Connection> connection;
  try {
    connection = dial();
    last_failure.clear();
  } catch (const RefusedHost& refusal) {
    if (last_failure != refusal.what()) Report({ErrorKind::kHost, refusal.what()});
    last_failure = refusal.what();
    return false;
  } catch (...) {
    const std::string failure = "can't connect: " + DescribeException();
    if (std::exchange(last_failure, failure) != failure) Report({ErrorKind::kConnection, failure});
  }
  if (connection) Serve(*connection);
  return true;
}

void Profiler::Shell::Serve(Connection& connection) {
  std::unique_lock lock(mutex_);
  try {
    send_thread_.Start(connection, options());
  } catch (const std::system_error& error) {
    lock.unlock();
    return Report(ErrorKind::kConnection, "can't start a thread: ", error.code());
  }
  connection_ = &connection;
  const IoResult result = ReadCommands(connection, lock);
  session_.Disconnect();
  Announce(lock);
  send_thread_.Stop();
  lock.lock();
  connection_ = nullptr;
  lock.unlock();
  if (result.error) Report(ErrorKind::kConnection, "can't read: ", result.error);
}

IoResult Profiler::Shell::ReadCommands(Connection& connection,
                                       std::unique_lock<std::mutex>& lock) try {
  session_.Connect(Now());
  std::array<std::uint8_t, 4096> buffer{};
  IoResult result;
  const auto over = [&] { return stopping_ || !session_.connected(); };
  while (result.status != IoStatus::kClosed) {
    changed_.wait(lock, [&] { return over() || session_.wants_input(); });
    if (over()) break;
    lock.unlock();
    result = connection.Read(buffer, Duration::max());
    lock.lock();
    session_.Receive(ByteView(buffer).first(result.size), Now());
    Announce(lock);
    if (result.size != 0) send_thread_.Wake();
    lock.lock();
  }
  return result;
} catch (const std::bad_alloc&) {
  // A command or its reply is lost, so the session can't go on.
  if (!lock) lock.lock();
  return {IoStatus::kClosed, 0, std::make_error_code(std::errc::not_enough_memory)};
}

SendThread::Filled Profiler::Shell::Fill(Outbox& out, bool flush) {
  std::unique_lock lock(mutex_);
  const TimePoint now = Now();
  SendThread::Filled filled;
  bool failed = false;
  try {
    filled.whole = session_.TakeOutput(out, now, flush);
  } catch (const std::bad_alloc&) {
    failed = true;
    out.Clear();
    session_.Disconnect();
  }
  if (session_.connected())
    filled.pause = filled.whole ? session_.NextDeadline(now) - now : options().flush_interval;
  Announce(lock);
  if (failed) Report({ErrorKind::kConnection, kOutOfMemory});
  return filled;
}

void Profiler::Shell::OnSendEnded(std::error_code error) {
  std::unique_lock lock(mutex_);
  session_.Disconnect();
  Announce(lock);
  if (error) Report(ErrorKind::kConnection, "can't write: ", error);
}

std::optional<TimePoint> Profiler::Shell::Capture() {
  std::unique_lock lock(mutex_);
  CounterSender& counters = session_.counters();
  const std::uint64_t serial = counters.selection_serial();
  const bool reselected = std::exchange(captured_selection_, serial) != serial;
  const std::uint64_t ticket = collections_asked_;
  const bool wanted = ticket > collections_done_;
  const bool due = counters.CaptureIfDue(Now());
  const std::optional<TimePoint> deadline = counters.next_capture();
  const std::size_t backend_count = backends_.size();
  lock.unlock();

  for (std::size_t index = 0; index < backend_count; ++index)
    RunBackend(index, reselected, due || wanted);
  if (wanted) {
    lock.lock();
    collections_done_ = ticket;
    changed_.notify_all();
    lock.unlock();
  }
  if (due) send_thread_.Wake();
  return deadline;
}

void Profiler::Shell::RunBackend(std::size_t index, bool reselected, bool due) try {
  std::unique_lock lock(mutex_);
  CounterSender& counters = session_.counters();
  BackendLink& link = *backends_[index];
  bool changed = false;
  if (reselected) {
    std::vector<BackendCounterId> ids = counters.SelectedIds(index);
    changed = ids != link.ids || (!ids.empty() && counters.period() != link.period);
    link.period = counters.period();
    link.ids = std::move(ids);
  }
  lock.unlock();

  if (!link.backend) return;
  if (changed) link.backend->OnSelection(link.period, link.ids);
  if (!due || link.ids.empty()) return;
  const std::vector<BackendSample> samples = link.backend->Collect();
  lock.lock();
  for (const BackendSample& sample : samples) counters.CaptureBackend(index, sample);
} catch (...) {
  try {
    Report({ErrorKind::kBackend, "backend " + std::to_string(index) + ": " + DescribeException()});
  } catch (const std::bad_alloc&) {
    Report({ErrorKind::kBackend, kOutOfMemory});
  }
}

void Profiler::Shell::BeforeFork() {
  mutex_.lock();
  recorder().Lock();
}

void Profiler::Shell::InParent() {
  recorder().Unlock();
  mutex_.unlock();
}

void Profiler::Shell::InChild() {
  // The parent's threads are gone, with all that they held or waited for. Its connection stays on
  // their stack, and is never used or destroyed.
  InParent();
  std::construct_at(&lifecycle_mutex_);
  std::construct_at(&changed_);
  std::construct_at(&connect_thread_);
  send_thread_.ResetInChild();
  capture_thread_.ResetInChild();
  recorder().ResetInChild();
  if (connection_ != nullptr && !options().connect) transport::CloseInChild(*connection_);
  connection_ = nullptr;
  job_selected_ = false;
  if (session_.connected()) session_.Disconnect();
  session_.TakeErrors();
}

void Profiler::Shell::Announce(std::unique_lock<std::mutex>& lock) {
  const CounterSender& counters = session_.counters();
  const std::uint64_t serial = counters.selection_serial();
  const bool reselected = std::exchange(announced_selection_, serial) != serial;
  job_selected_ = counters.job_object().has_value();
  const std::vector<Error> errors = session_.TakeErrors();
  changed_.notify_all();
  lock.unlock();

  if (reselected) capture_thread_.Wake();
  for (const Error& error : errors) Report(error);
}

void Profiler::Shell::Report(ErrorKind kind, const char* what, std::error_code why) const try {
  Report({kind, what + why.message()});
} catch (const std::bad_alloc&) {
  Report({kind, kOutOfMemory});
}

void Profiler::Shell::Report(const Error& error) const {
  if (options().on_error) {
    options().on_error(error);
  } else if (error.kind != ErrorKind::kConnection) {
    std::fprintf(stderr, "pipecheck: %s\n", error.message.c_str());
  }
}

}  // namespace pipecheck::target
