// The report of a run that is no certification: a replay, a proxy's session or fuzzing.
#pragma once

#include <vector>

#include "reports/verdict/report.h"

namespace pipecheck::conformance {

// Its rules are those of `sides` that bytes alone can break, and any other that an outcome met. A
// known failure that did not show is not taken for mended, since nothing here set out to provoke
// it.
void FillPartialReport(const std::vector<Side>& sides, std::vector<reports::Outcome> outcomes,
                       reports::Report& report);

}  // namespace pipecheck::conformance
