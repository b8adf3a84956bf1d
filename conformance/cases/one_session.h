// Plays many cases in one session, for a target that may never connect again.
#pragma once

#include <span>
#include <vector>

#include "conformance/cases/case.h"

namespace pipecheck::conformance {

// Plays, one after another, those of `cases` that start with a plain acknowledgement and are not
// harmful. Gives an outcome for each that was begun, or one with the error. A finding belongs to
// the case in whose steps it first arose.
std::vector<reports::Outcome> RunInOneSession(std::span<const Case* const> cases,
                                              process::Subject& subject, Clock& clock,
                                              const CaseOptions& options);

}  // namespace pipecheck::conformance
