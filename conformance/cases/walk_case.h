// Runs a case that is a walk.
#pragma once

#include "conformance/cases/case.h"

namespace pipecheck::conformance {

CaseResult RunWalkCase(const Case& test_case, Subject& subject, Clock& clock,
                       const CaseOptions& options);

}  // namespace pipecheck::conformance
