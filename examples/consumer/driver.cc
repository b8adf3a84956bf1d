// A pretend driver with a counter of each kind and a timeline.
// Usage: driver [INFERENCES]      Without a count it runs until it is stopped.

#include <chrono>
#include <cstdint>
#include <string>
#include <thread>

#include <pipecheck/target/profiler.h>

int main(int argc, char** argv) {
  const std::uint64_t inferences = argc > 1 ? std::stoull(argv[1]) : UINT64_MAX;

  pipecheck::Profiler profiler;  // connects when a host appears
  auto jobs = profiler.AddCounter({.category = "NPU", .name = "Jobs run"});
  auto network = profiler.timeline().AddEntity({.name = "classifier", .type = "network"});

  auto npu = profiler.AddDevice({.name = "npu", .cores = 2});
  auto cycles = profiler.AddCounter({.category = "NPU", .name = "Cycles", .device = npu});
  auto depth = profiler.AddCounter({.category = "NPU",
                                    .name = "Queue depth",
                                    .counter_class = pipecheck::CounterClass::kAbsolute});

  auto& timeline = profiler.timeline();
  auto layer = timeline.AddEntity({.name = "conv1", .type = "layer", .parent = network});
  auto workload = timeline.AddEntity({.type = "workload", .parent = layer});
  timeline.AddProperty(workload, "backendId", "Npu");

  for (std::uint64_t done = 0; done < inferences; ++done) {
    jobs.Add(1);
    auto run = profiler.timeline().Begin("inference", network);  // ends with its scope

    auto execution = timeline.Begin("workload_execution", workload, run.entity());
    std::this_thread::sleep_for(std::chrono::milliseconds(5));

    cycles.Add(1200, /*core=*/1);
    depth.Set(3);
  }
}
