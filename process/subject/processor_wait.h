// Tells a busy machine from a slow program: Linux counts how long each thread has been ready to run
// while others had the processors.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "pipecheck/transport/clock.h"

namespace pipecheck::process {

class ProcessorWait {
 public:
  // Adds what this thread has waited since the last call, and the longest such wait among the other
  // threads of these processes. Gives the total.
  Duration Update(const std::vector<int>& pids);

 private:
  std::map<std::string, Duration> by_thread_;
  Duration total_{};
};

}  // namespace pipecheck::process
