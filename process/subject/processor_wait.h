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
  // The longest mean wait of a thread that only wakes briefly, as one that samples does. It fades
  // over a few calls of Update.
  Duration wake_up_delay() const { return wake_up_delay_; }

 private:
  // The fields of /proc/PID/task/TID/schedstat.
  struct Schedule {
    Duration::rep running = 0;
    Duration::rep waiting = 0;
    Duration::rep turns = 0;
  };

  std::map<std::string, Schedule> by_thread_;
  Duration wake_up_delay_{};
  Duration total_{};
};

}  // namespace pipecheck::process
