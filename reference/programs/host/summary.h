// What a target's timeline came to, printed when it leaves.
#pragma once

#include <memory>

#include "pipecheck/host/packet_handler.h"

namespace pipecheck::host_program {

// For one session.
std::shared_ptr<PacketHandler> MakeSummary();

}  // namespace pipecheck::host_program
