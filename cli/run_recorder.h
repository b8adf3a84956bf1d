// Records one run after another, for compare. Each is a `pipecheck record` of its own, so no run
// inherits anything from the one before.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "pipecheck/transport/clock.h"

namespace pipecheck::cli {

// A process may have one. SIGINT, SIGTERM and SIGHUP end the runs instead of the process.
class RunRecorder {
 public:
  // `options` are given to record. The recordings stay in `folder`, which must be new or empty.
  // Without one, each lasts until the next is made.
  RunRecorder(std::vector<std::string> options, const std::string& folder, Duration time_limit);
  ~RunRecorder();
  RunRecorder(const RunRecorder&) = delete;
  RunRecorder& operator=(const RunRecorder&) = delete;

  // Gives the targets' traces, or nothing if the time is up or a signal has come. Throws if the run
  // fails or loses data, after it has shown the end of the run's output. `who` is for that error.
  std::optional<std::vector<std::string>> Record(const std::string& name, const std::string& who,
                                                 const std::vector<std::string>& command);

  bool interrupted() const;

 private:
  std::vector<std::string> options_;
  TimePoint deadline_;
  std::filesystem::path scratch_;
  std::filesystem::path folder_;
};

}  // namespace pipecheck::cli
