// The threads around a session: one connects and reads, one sends, and one captures.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <new>
#include <optional>
#include <string>
#include <thread>
#include <type_traits>
#include <vector>

#include "pipecheck/target/profiler.h"
#include "reference/target/capture_thread.h"
#include "reference/target/counter_reader.h"
#include "reference/target/device_clocks.h"
#include "reference/target/dialer.h"
#include "reference/target/fork_watch.h"
#include "reference/target/send_thread.h"
#include "reference/target/session.h"

namespace pipecheck::target {

// Its calls are Profiler's. Backends and callbacks are never called under its lock.
class Profiler::Shell final : private SendThread::Owner, private ForkWatcher {
 public:
  explicit Shell(ProfilerOptions options);
  ~Shell();

  const ProfilerOptions& options() const { return session_.options(); }
  Recorder& recorder() { return session_.recorder(); }

  void Start();
  void Stop();
  bool IsRunning() const { return capture_thread_.IsRunning(); }
  bool WaitForHost(Duration timeout);
  // With `renew`, the timeout starts again whenever the host has taken some.
  bool WaitUntilSent(Duration timeout, bool renew);
  void Report(const Error& error) const;

  // Gives `read(session)`.
  template <typename Read>
  auto Inspect(Read read) {
    const std::lock_guard lock(mutex_);
    return read(session_);
  }

  // Gives `add(registry)`, and reports it if it is a refusal.
  template <typename Add>
  auto Register(Add add) {
    using Result = std::invoke_result_t<Add, CounterRegistry&>;
    try {
      Result result = Inspect([&](Session& session) { return add(session.counters().registry()); });
      if (result.ok()) {
        send_thread_.Wake();
      } else {
        Report({ErrorKind::kUsage, result.error()});
      }
      return result;
    } catch (const std::bad_alloc&) {
      Report({ErrorKind::kResources, kOutOfMemory});
      return CounterRegistry::OutOfMemory<Result>();
    }
  }

  DeviceClock AddClock(const ClockSpec& spec);
  // Gives its number.
  std::size_t AddBackend(std::shared_ptr<Backend> backend);
  void CaptureJob(JobPhase phase, std::uint64_t object_id);

 private:
  struct BackendLink {
    std::shared_ptr<Backend> backend;
    std::chrono::microseconds period{};  // What it was last told.
    std::vector<BackendCounterId> ids{};
  };

  bool IsActive();
  // Whether the host is watching by `deadline`, or has had its time for that.
  bool AwaitWatching(TimePoint deadline);
  // Calls the program's callbacks, with the lock given up. False if a selection came meanwhile.
  bool ReadCounters(std::unique_lock<std::mutex>& lock, bool periodic, bool job);

  // The connecting thread.
  void ConnectAndServe(const Dialer& dial);
  // False if it refused the host.
  bool Dial(const Dialer& dial, std::string& last_failure);
  void Serve(Connection& connection);
  IoResult ReadCommands(Connection& connection, std::unique_lock<std::mutex>& lock);
  // The send thread.
  SendThread::Filled Fill(Outbox& out, bool flush) override;
  void OnSendEnded(std::error_code error) override;
  // The capture thread.
  std::optional<TimePoint> Capture();
  void RunBackend(std::size_t index, bool reselected, bool due);

  // The thread that forks.
  void BeforeFork() override;
  void InParent() override;
  void InChild() override;

  // Call it after each use that may have run commands. It unlocks, and tells whoever should know.
  void Announce(std::unique_lock<std::mutex>& lock);
  void Report(ErrorKind kind, const char* what, std::error_code why) const;
  TimePoint Now() const { return options().clock->Now(); }

  std::mutex lifecycle_mutex_;  // For Start and Stop.
  std::mutex mutex_;
  std::condition_variable changed_;
  Session session_;
  bool stopping_ = false;
  Connection* connection_ = nullptr;
  std::vector<std::unique_ptr<BackendLink>> backends_;  // Only the capture thread uses a link.
  std::uint64_t announced_selection_ = 0;
  std::uint64_t captured_selection_ = 0;  // The backends and callbacks have been told of it.
  std::optional<TimePoint> next_reading_;
  // When the host was last given something to answer, on the machine's clock.
  TimePoint offered_at_;
  std::uint64_t announced_directories_ = 0;
  bool announced_active_ = false;
  // Calls of WaitUntilSent that want fresh values of backends and callbacks are numbered.
  std::uint64_t collections_asked_ = 0;
  std::uint64_t collections_done_ = 0;
  std::atomic<bool> job_selected_ = false;

  CounterReader reader_{options().on_selection, [this](const Error& error) { Report(error); }};
  DeviceClocks clocks_{*options().clock, [this](const Error& error) { Report(error); }};
  SendThread send_thread_{*this};
  CaptureThread capture_thread_;
  std::thread connect_thread_;
};

}  // namespace pipecheck::target
