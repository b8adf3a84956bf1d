// What to replay: a walk, a trace in either form, or a failed case of a JSON report.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "conformance/walk/walk.h"

namespace pipecheck::conformance {

struct ReplayInput {
  Walk walk{};
  std::vector<std::string> notes{};
  // For a case: the rules that it found broken.
  std::vector<std::string> broken_rules{};
  std::string case_id{};
  trace::Conversation recording{};  // As far as the file holds one.
};

// `chosen` is the id of a case or of a rule that it broke, and may be empty if only one case
// failed. Unless it is given, the program is the side that the case judged, or that the trace
// lacks, or else the target. Throws std::runtime_error.
ReplayInput ReadReplayInput(const std::string& file, const std::string& chosen,
                            std::optional<Side> program);

}  // namespace pipecheck::conformance
