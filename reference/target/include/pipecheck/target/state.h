// Where a target stands with its host.
#pragma once

#include <cstdint>

namespace pipecheck::target {

enum class State : std::uint8_t { kUninitialised, kNotConnected, kWaitingForAck, kActive };

}  // namespace pipecheck::target
