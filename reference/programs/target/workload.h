// A pretend NPU driver: two small networks, run over and over. It sleeps instead of computing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stop_token>
#include <string_view>
#include <thread>
#include <vector>

#include "pipecheck/target/profiler.h"

namespace pipecheck::target {

class Workload {
 public:
  // Registers its counters and networks, and runs inferences on each thread until destroyed.
  Workload(Profiler& profiler, std::uint16_t threads);

 private:
  struct Step {
    EntityRef workload;
    std::uint32_t cycles = 0;
  };
  struct Network {
    EntityRef entity;
    std::uint64_t job_object = 0;
    std::vector<Step> steps{};
  };

  void AddCounters(std::uint16_t cores);
  void AddNetwork(std::string_view name, const std::vector<std::string_view>& layers);
  void Run(const std::stop_token& stop, std::uint16_t core);
  void Infer(const Network& network, std::uint16_t core);

  Profiler& profiler_;
  Counter inferences_;
  Counter queue_depth_;
  Counter cycles_;
  Counter stalls_;
  Counter bus_traffic_;
  Counter memory_;
  std::vector<Network> networks_;
  std::vector<std::jthread> threads_;
};

}  // namespace pipecheck::target
