// Recognises that Arm NN ran out of packet buffers, which ends the program or fails a network,
// or that it dropped packets.
#pragma once

#include <string>

#include "recording/record/target_source.h"

namespace pipecheck::conformance {

// Sentences with the cause and a way round, from the end of the stopped program's standard error.
// Empty if that does not show the fault.
std::string ExplainBufferFault(const TargetSource& source);

}  // namespace pipecheck::conformance
