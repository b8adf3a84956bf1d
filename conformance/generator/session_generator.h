// Adds whole valid sessions to a host's walk. A row of SessionTable says what each is like, and the
// dice choose the details.
#pragma once

#include <cstddef>

#include "conformance/generator/dimensions.h"
#include "conformance/walk/host_walk_builder.h"
#include "reference/dice/dice.h"

namespace pipecheck::conformance {

enum class SessionSize : std::uint8_t {
  kBrief,  // Each kind of packet once, for walks with thousands of targets.
  kUsual,
  kLong,  // Thousands of packets, values and GUIDs.
};

// The session ends by showing that the host still follows it, and stays connected.
TargetSteps AddSession(HostWalkBuilder& walk, Dice& dice, SessionSize size, const Row& row);
// With any row that has counters and a timeline.
TargetSteps AddSession(HostWalkBuilder& walk, Dice& dice, SessionSize size);

// Mixes the steps from `first` on, which are those of several sessions. Each keeps its own order,
// and some packets are finished only after other targets have sent theirs.
void Interleave(HostWalkBuilder& walk, std::size_t first, Dice& dice);

}  // namespace pipecheck::conformance
