// Adds whole valid sessions to a host's walk. The dice choose what is declared and when, and how
// the stream is cut.
#pragma once

#include <cstddef>

#include "conformance/walk/host_walk_builder.h"
#include "reference/dice/dice.h"

namespace pipecheck::conformance {

enum class SessionSize : std::uint8_t {
  kBrief,  // Each kind of packet once, for walks with thousands of targets.
  kUsual,
  kLong,  // Thousands of packets, values and GUIDs.
};

// The session ends by showing that the host still follows it, and stays connected.
TargetSteps AddSession(HostWalkBuilder& walk, Dice& dice, SessionSize size);

// Mixes the steps from `first` on, which are those of several sessions. Each keeps its own order,
// and some packets are finished only after other targets have sent theirs.
void Interleave(HostWalkBuilder& walk, std::size_t first, Dice& dice);

}  // namespace pipecheck::conformance
