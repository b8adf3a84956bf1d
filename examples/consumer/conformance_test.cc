// Runs the conformance cases on a target and a host, in process.

#include <chrono>
#include <memory>
#include <thread>
#include <utility>

#include <pipecheck/gtest/conformance.h>
#include <pipecheck/host/host.h>
#include <pipecheck/target/profiler.h>

using namespace pipecheck;

class Driver {
 public:
  explicit Driver(const gtest::TargetSetup& setup) : profiler_({.connect = setup.connect}) {}

 private:
  void Work(const std::stop_token& stop) {
    auto network = profiler_.timeline().AddEntity({.name = "classifier", .type = "network"});
    while (!stop.stop_requested()) {
      auto run = profiler_.timeline().Begin("inference", network);
      jobs_.Add(1);
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  }

  Profiler profiler_;
  target::Counter jobs_ = profiler_.AddCounter({.category = "NPU", .name = "Jobs run"});
  std::jthread worker_{[this](const std::stop_token& stop) { Work(stop); }};
};

PIPECHECK_TARGET_TESTS(MyDriver, [](const auto& setup) { return std::make_shared<Driver>(setup); });

gtest::Serve MakeHost(const gtest::HostSetup& /*setup*/) {
  auto host = std::make_shared<Host>();
  return [host](std::unique_ptr<Connection> target) { host->Serve(std::move(target)); };
}

PIPECHECK_HOST_TESTS(MyHost, MakeHost, {.strict = true});
