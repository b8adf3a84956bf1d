#include "reference/target/shell.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <string>
#include <system_error>
#include <utility>

#include "reference/target/cancellation.h"
#include "reference/target/exceptions.h"
#include "reference/target/quiet_thread.h"
#include "reference/target/settings.h"
#include "reference/transport/stream_socket.h"

namespace pipecheck::target {
namespace {

// How long WaitForHost lets a host think about what to select.
constexpr Duration kTimeToSelect = std::chrono::seconds(1);
// How often it sees whether its thread is cancelled.
constexpr Duration kCancelInterval = std::chrono::milliseconds(100);

std::optional<TimePoint> Earlier(std::optional<TimePoint> one, std::optional<TimePoint> other) {
  return one && other ? std::min(one, other) : one ? one : other;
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
  const NoCancel no_cancel;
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
  const NoCancel no_cancel;
  const std::lock_guard lifecycle(lifecycle_mutex_);
  if (!connect_thread_.joinable()) return;
  const Duration timeout = options().stop_timeout;
  if (!WaitUntilSent(timeout, /*renew=*/true) && timeout > Duration::zero() && IsActive()) {
    send_thread_.Cut();
    Report(ErrorKind::kHost, "stopped before the host had taken everything: ",
           std::make_error_code(std::errc::timed_out));
  }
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
  const TimePoint deadline = SystemClock().Now() + std::min(timeout, kNever);
  while (!AwaitWatching(std::min(deadline, SystemClock().Now() + kCancelInterval))) {
    if (SystemClock().Now() >= deadline) return IsActive();
    CancellationPoint();
  }
  return true;
}

bool Profiler::Shell::IsActive() {
  return Inspect([](Session& session) { return session.state() == State::kActive; });
}

bool Profiler::Shell::AwaitWatching(TimePoint deadline) {
  const NoCancel no_cancel;
  std::unique_lock lock(mutex_);
  const CounterSender& counters = session_.counters();
  if (session_.state() == State::kActive && counters.directory_changed()) send_thread_.Flush();
  return changed_.wait_until(lock, deadline, [&] {
    if (session_.IsWatched()) return captured_selection_ == counters.selection_serial();
    return session_.state() == State::kActive && !counters.directory_changed() &&
           SystemClock().Now() >= offered_at_ + kTimeToSelect;
  });
}

bool Profiler::Shell::WaitUntilSent(Duration timeout, bool renew) {
  const NoCancel no_cancel;
  const TimePoint deadline = SystemClock().Now() + std::min(timeout, kNever);
  std::unique_lock lock(mutex_);
  CounterSender& counters = session_.counters();
  bool whole = true;
  if ((!backends_.empty() && counters.next_capture()) || counters.periodic().readings()) {
    const std::uint64_t ticket = ++collections_asked_;
    capture_thread_.Wake();
    whole = changed_.wait_until(lock, deadline, [&] { return collections_done_ >= ticket; });
  }
  // With a full outbox, the capture has to wait for room. A callback's counter has no value until
  // it has been read.
  const auto read = [&] {
    return !counters.periodic().readings() || captured_selection_ == counters.selection_serial();
  };
  changed_.wait_until(lock, deadline, [&] { return counters.has_room() && read(); });
  whole = read() && counters.CaptureChanges(Now()) && whole;
  lock.unlock();
  return send_thread_.WaitUntilSent(deadline - SystemClock().Now(), renew) && whole;
}

DeviceClock Profiler::Shell::AddClock(const ClockSpec& spec) try {
  DeviceClock clock = clocks_.Add(spec);
  if (!clock.ok()) Report({ErrorKind::kUsage, clock.error()});
  return clock;
} catch (const std::bad_alloc&) {
  Report({ErrorKind::kResources, kOutOfMemory});
  return CounterRegistry::OutOfMemory<DeviceClock>();
}

std::size_t Profiler::Shell::AddBackend(std::shared_ptr<Backend> backend) {
  const std::lock_guard lock(mutex_);
  backends_.push_back(std::make_unique<BackendLink>(BackendLink{std::move(backend)}));
  return backends_.size() - 1;
}

void Profiler::Shell::CaptureJob(JobPhase phase, std::uint64_t object_id) {
  if (!job_selected_.load(std::memory_order_relaxed)) return;
  const NoCancel no_cancel;
  std::unique_lock lock(mutex_);
  CounterSender& counters = session_.counters();
  if (options().when_full == WhenFull::kBlock) {
    changed_.wait(lock, [&] { return counters.has_room() || counters.job_object() != object_id; });
  }
  while (counters.job_object() == object_id &&
         !ReadCounters(lock, /*periodic=*/false, /*job=*/true)) {
  }
  counters.CaptureJob(phase, object_id, Now());
  send_thread_.Wake();
}

bool Profiler::Shell::ReadCounters(std::unique_lock<std::mutex>& lock, bool periodic, bool job) {
  const CounterSender& counters = session_.counters();
  const std::uint64_t revision = counters.periodic().revision() + counters.job().revision();
  const std::array readings{periodic ? counters.periodic().readings() : nullptr,
                            job ? counters.job().readings() : nullptr};
  if (!readings[0] && !readings[1] && !options().on_selection) return true;
  const std::uint64_t serial = counters.selection_serial();
  lock.unlock();
  reader_.Read(revision, readings);
  lock.lock();
  return serial == counters.selection_serial();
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
  if (session_.connected()) {
    const Duration for_the_rest = out.size() != 0 ? Duration::zero() : options().flush_interval;
    filled.pause = filled.whole ? session_.NextDeadline(now) - now : for_the_rest;
  }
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
  const bool reselected = captured_selection_ != serial;
  const std::uint64_t ticket = collections_asked_;
  const bool wanted = ticket > collections_done_;
  const TimePoint now = Now();
  const bool due = counters.next_capture() && now >= *counters.next_capture();
  const bool read_all = reselected || (next_reading_ && now >= *next_reading_);
  if (!ReadCounters(lock, read_all || due || wanted, read_all)) return now;
  if (read_all) {
    next_reading_ = Earlier(NextReading(counters.periodic().readings(), now),
                            NextReading(counters.job().readings(), now));
  }
  if (due) counters.CaptureIfDue(Now());
  const std::optional<TimePoint> deadline = Earlier(counters.next_capture(), next_reading_);
  const std::size_t backend_count = backends_.size();
  lock.unlock();

  for (std::size_t index = 0; index < backend_count; ++index)
    RunBackend(index, reselected, due || wanted);
  if (wanted || reselected) {
    lock.lock();
    collections_done_ = ticket;
    captured_selection_ = serial;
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
  Report(ErrorOfException([&] { return "backend " + std::to_string(index); }));
}

void Profiler::Shell::BeforeFork() {
  mutex_.lock();
  recorder().Lock();
  clocks_.mutex().lock();
}

void Profiler::Shell::InParent() {
  clocks_.mutex().unlock();
  recorder().Unlock();
  mutex_.unlock();
}

void Profiler::Shell::InChild() {
  // The parent's threads are gone, with all that they held or waited for. Its connection stays on
  // their stack, and is never used or destroyed.
  const NoCancel no_cancel;
  InParent();
  std::construct_at(&lifecycle_mutex_);
  std::construct_at(&changed_);
  std::construct_at(&connect_thread_);
  send_thread_.ResetInChild();
  capture_thread_.ResetInChild();
  reader_.ResetInChild();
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
  const bool active = session_.state() == State::kActive;
  if (active != announced_active_ || counters.directories_sent() != announced_directories_)
    offered_at_ = SystemClock().Now();
  announced_active_ = active;
  announced_directories_ = counters.directories_sent();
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
  const NoCancel no_cancel;
  if (options().on_error) {
    options().on_error(error);
  } else if (error.kind != ErrorKind::kConnection) {
    std::fprintf(stderr, "pipecheck: %s\n", error.message.c_str());
  }
}

}  // namespace pipecheck::target
