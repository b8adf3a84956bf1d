// Puts the shards of a run together again.
#pragma once

#include <vector>

#include "reports/verdict/report.h"

namespace pipecheck::reports {

// Shards of the same subject become one report, in the place of the first. Others stay as they are.
// Throws std::runtime_error for a shard that is missing, given twice or from another kind of run.
std::vector<Report> MergeShards(std::vector<Report> reports);

}  // namespace pipecheck::reports
