// Maps the wire's defects to rules.
#pragma once

#include "conformance/monitor/findings.h"
#include "pipecheck/wire/defect.h"
#include "pipecheck/wire/packet.h"

namespace pipecheck::conformance {

const Rule& RuleFor(Side sender, PacketType type, DefectKind kind);

// Marks the rules that decoding a packet of this type has put to the test.
void ExerciseDecoding(Side sender, PacketType type, Findings& findings);

}  // namespace pipecheck::conformance
