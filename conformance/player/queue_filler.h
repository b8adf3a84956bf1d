// Fills the queue of a target whose host is not reading, to see that it has a limit.
#pragma once

#include <functional>
#include <string>

#include "conformance/ledger/timeline_ledger.h"
#include "conformance/player/case_run.h"

namespace pipecheck::conformance {

// Asks for bursts of events on the latest entity until the target drops them. `request` gives one
// to the adapter, and says whether it was answered. It ends the run if the target keeps too many.
void FillQueue(CaseRun& run, const TimelineLedger& ledger,
               const std::function<bool(const std::string&)>& request);

}  // namespace pipecheck::conformance
