// Runs functions in worker processes. A worker is a fork, so the caller must have one thread.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <cstddef>
#include <functional>
#include <list>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "pipecheck/transport/clock.h"
#include "reference/transport/descriptor.h"

namespace pipecheck::process {

class Switchboard;

struct Job {
  std::function<std::string()> work{};
  bool isolated = false;  // In a private network.
  Duration limit = Duration::max();
  Switchboard* switchboard = nullptr;  // The same for all running jobs that have one.
  bool has_parts = false;              // It calls SendPart. The limit is then that of each part.
};

// In a worker: gives the parent a part of the job's result at once. It must hold no NUL.
void SendPart(std::string_view text);

struct JobResult {
  std::size_t id = 0;
  bool done = false;   // The function returned.
  std::string text{};  // What it returned. Otherwise why not: what it threw, a crash or the limit.
  bool is_part = false;  // The job goes on.
};

// SIGINT, SIGTERM, SIGHUP or SIGQUIT has come. It is delivered when Workers is destroyed.
class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("Interrupted.") {}
};

// No worker outlives this object or this process. A job's result comes only when the programs that
// it started are gone. Those four signals are held back meanwhile, so that even an interrupted
// pipecheck ends after its programs.
class Workers {
 public:
  Workers();
  // Kills the workers and waits until their programs are gone.
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  void Start(std::size_t id, const Job& job);
  // Nothing if no job ended in time. Throws Interrupted.
  std::optional<JobResult> Next(Duration timeout);

  std::size_t running() const { return workers_.size(); }

 private:
  struct Worker {
    std::size_t id = 0;
    pid_t pid = 0;
    transport::Descriptor output;
    TimePoint deadline{};
    std::optional<Duration> limit_of_a_part{};
    bool overdue = false;
    std::string received{};
  };

  static bool Receive(Worker& worker);
  static std::optional<JobResult> TakePart(Worker& worker);
  JobResult Collect(Worker& worker);

  sigset_t old_mask_{};
  transport::Descriptor interruptions_;
  Switchboard* switchboard_ = nullptr;
  std::list<Worker> workers_;
};

// Runs one job to its end.
JobResult RunInWorker(const Job& job);

}  // namespace pipecheck::process
