// The part of the matcher DecodesTo that needs no GoogleMock.
#pragma once

#include <vector>

#include "pipecheck/wire/defect.h"
#include "pipecheck/wire/packet.h"

namespace pipecheck::mocks::internal {

// The whole packets in `bytes`. What is wrong with them, or left over, is added to `defects`.
std::vector<Packet> DecodeAll(Side sender, ByteView bytes, Defects& defects);

}  // namespace pipecheck::mocks::internal
