// pipecheck's own requests to an adapter, as docs/targets.md lists them.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "pipecheck/c/target.h"
#include "reference/adapter/request.h"

namespace pipecheck::adapter {

class Operations {
 public:
  explicit Operations(pipecheck_profiler* profiler) : profiler_(profiler) {}

  // False if the op is none of them. Throws the reason for a refusal.
  bool Do(const std::string& op, pipecheck_request& request);

 private:
  template <typename Handle>
  struct WithCores {
    Handle* handle = nullptr;
    std::uint16_t cores = 1;
  };

  void AddCounter(const pipecheck_request& request);
  // Gives the number of events that will never be sent.
  std::uint64_t Burst(const pipecheck_request& request);

  pipecheck_profiler* profiler_;
  std::map<std::string, WithCores<pipecheck_counter>> counters_;  // By "category/name".
  std::map<std::string, WithCores<pipecheck_device>> devices_ = {{"", {}}};
  std::map<std::string, pipecheck_set*> sets_ = {{"", nullptr}};
  std::map<std::string, pipecheck_entity> entities_;
};

}  // namespace pipecheck::adapter
