// A list of known failures has one rule id a line, and may limit it to a case or to symptoms:
//
//   framing.split-header               # in any case
//   timeline.references-resolve stall  # in this case only
//   framing.split-body symptom=hang-up,silence
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "reports/verdict/verdict.h"

namespace pipecheck::reports {

// Every id that exists, whether or not it is part of this run.
struct Ids {
  std::set<std::string> rules{};
  std::set<std::string> cases{};
  std::set<std::string> retired_cases{};  // An entry that names one of these holds for any case.
};

// Throws std::runtime_error, which starts with "line N: ", for an id that does not exist.
std::vector<KnownFailure> ReadKnownFailures(std::string_view text, const Ids& ids);

// Lists every broken rule, warnings too. Of the report's own list it keeps what this run did not
// show to pass, so a run under a filter loses nothing.
std::string WriteKnownFailures(const Report& report, const Verdict& verdict);

}  // namespace pipecheck::reports
