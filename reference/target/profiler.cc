#include "pipecheck/target/profiler.h"

#include <new>
#include <system_error>
#include <utility>

#include "reference/target/cancellation.h"
#include "reference/target/shell.h"

namespace pipecheck::target {

Profiler::Profiler(ProfilerOptions options, BuiltWithTheSame<std::string> /*layout*/)
    : shell_(std::make_unique<Shell>(std::move(options))), timeline_(shell_->recorder()) {
  try {
    if (shell_->options().start) Start();
  } catch (const std::bad_alloc&) {
    shell_->Report({ErrorKind::kResources, kOutOfMemory});
  } catch (const std::system_error&) {
    shell_->Report({ErrorKind::kResources, "out of threads"});
  }
}

Profiler::~Profiler() {
  const NoCancel no_cancel;  // The program's backends and callbacks are destroyed too.
  Stop();
  shell_.reset();
}

void Profiler::Start() { shell_->Start(); }

void Profiler::Stop() { shell_->Stop(); }

bool Profiler::IsRunning() const { return shell_->IsRunning(); }

State Profiler::state() const {
  return shell_->Inspect([](Session& session) { return session.state(); });
}

bool Profiler::IsCapturing() const {
  return shell_->Inspect(
      [](Session& session) { return session.counters().next_capture().has_value(); });
}

Losses Profiler::losses() const {
  return shell_->Inspect([](Session& session) {
    return Losses{.records = session.recorder().dropped(),
                  .captures = session.counters().dropped(),
                  .totals = session.counters().registry().setbacks()};
  });
}

bool Profiler::WaitForHost(Duration timeout) { return shell_->WaitForHost(timeout); }

bool Profiler::WaitUntilSent(Duration timeout) {
  return shell_->WaitUntilSent(timeout, /*renew=*/false);
}

Device Profiler::AddDevice(const DeviceSpec& spec) {
  return shell_->Register([&](CounterRegistry& registry) { return registry.AddDevice(spec); });
}

CounterSet Profiler::AddSet(const SetSpec& spec) {
  return shell_->Register([&](CounterRegistry& registry) { return registry.AddSet(spec); });
}

Counter Profiler::AddCounter(const CounterSpec& spec) {
  return shell_->Register([&](CounterRegistry& registry) { return registry.AddCounter(spec); });
}

std::vector<Registration> Profiler::AddBackend(std::shared_ptr<Backend> backend,
                                               const std::vector<BackendCounter>& counters) {
  const std::size_t index = shell_->AddBackend(std::move(backend));
  std::vector<Registration> results;
  results.reserve(counters.size());
  for (const BackendCounter& counter : counters) {
    results.push_back(shell_->Register([&](CounterRegistry& registry) {
      return registry.AddCounter(counter.spec, BackendKey{index, counter.id});
    }));
  }
  return results;
}

DeviceClock Profiler::AddClock(const ClockSpec& spec) { return shell_->AddClock(spec); }

void Profiler::CaptureJob(JobPhase phase, std::uint64_t object_id) {
  shell_->CaptureJob(phase, object_id);
}

}  // namespace pipecheck::target
