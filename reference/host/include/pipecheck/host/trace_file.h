// Reads a profile that was saved in a file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "pipecheck/host/host.h"
#include "pipecheck/host/timeline_model.h"

namespace pipecheck {

// One run of a target.
struct TraceRun {
  Metadata metadata{};
  CounterDirectory directory{};  // The last.
  TimelineModel timeline{TimelineModel::kMostMessages};
  // Empty, unless the run is cut off or malformed, or its target reported a loss. It may quote the
  // target's bytes.
  std::string problem{};
};

// Reads a target's packets as `pipecheck record` and Arm NN's file-only mode save them. Files that
// were joined give several runs. `on_session` may add handlers, which run on this thread.
// Throws std::runtime_error, which names the file, if it can't be read or is no such trace.
std::vector<TraceRun> OpenTrace(const std::filesystem::path& path,
                                const SessionAction& on_session = {});

}  // namespace pipecheck
