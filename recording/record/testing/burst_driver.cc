// A driver on the target library, with its default options, for the tests of pipecheck record. For
// each number on standard input it records so many inferences without a pause, and prints "done".

#include <chrono>
#include <iostream>

#include "pipecheck/target/profiler.h"

int main() {
  constexpr std::chrono::minutes kPatience(1);
  pipecheck::Profiler profiler;
  pipecheck::target::Timeline& timeline = profiler.timeline();
  const auto network = timeline.AddEntity({.name = "net", .type = "network"});
  const auto layer = timeline.AddEntity({.name = "conv", .type = "layer", .parent = network});
  const auto workload = timeline.AddEntity({.type = "workload", .parent = layer});
  timeline.AddProperty(workload, "backendId", "Npu");
  if (!profiler.WaitForHost(kPatience)) return 1;
  for (unsigned count = 0; std::cin >> count; std::cout << "done\n" << std::flush) {
    for (unsigned i = 0; i < count; ++i) {
      const auto run = timeline.Begin("inference", network);
      const auto execution = timeline.Begin("workload_execution", workload, run.entity());
    }
  }
  return profiler.WaitUntilSent(kPatience) ? 0 : 1;
}
