// Which pairs of values the episodes of a run have crossed.
#pragma once

#include <string>
#include <vector>

#include "reports/verdict/outcome.h"

namespace pipecheck::reports {

// "Combinations: 212 of 240 pairs of values were played. Not played: ...". Empty without episodes.
std::string CoverageOf(const std::vector<Outcome>& outcomes);

}  // namespace pipecheck::reports
