// The requests that a target's adapter takes, as docs/targets.md describes them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pipecheck/wire/packet.h"

namespace pipecheck::conformance::requests {

struct Counter {
  std::string name;
  CounterClass counter_class = CounterClass::kDelta;
  std::string category = "Pipecheck";
  std::string device{};
  std::string set{};
  std::string description = "About " + name + " in " + category;
  std::string units{};
  Interpolation interpolation = Interpolation::kLinear;
  double multiplier = 1;
};

std::string AddDevice(const std::string& name, int cores);
std::string AddSet(const std::string& name, int count);
std::string AddCounter(const Counter& counter);
std::string Count(const Counter& counter, int core, std::uint32_t value);
std::string Set(const Counter& counter, int core, std::uint32_t value);
std::string Job(JobPhase phase, std::uint64_t object_id);
std::string AddEntity(const std::string& name, const std::string& type);
std::string Events(const std::string& entity, int threads, int count);

// Those of a registered counter. Empty if the directory lacks it.
std::vector<Uid> UidsOf(const CounterDirectory& directory, const Counter& counter);
// Those of all counters in the usual category, in the order of their names.
std::vector<Uid> UidsOf(const CounterDirectory& directory);

}  // namespace pipecheck::conformance::requests
