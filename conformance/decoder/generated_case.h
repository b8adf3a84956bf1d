// Generated sessions as a case for a decoder. A trace that fails is made as plain and as short as
// it can be, and what is left of it says which rule is broken.
#pragma once

#include "conformance/decoder/decoder_case.h"

namespace pipecheck::conformance {

// Each trace that fails is a connection of the outcome's conversation.
reports::Outcome RunGeneratedCase(const Golden& golden, const DecoderSetup& setup);

}  // namespace pipecheck::conformance
