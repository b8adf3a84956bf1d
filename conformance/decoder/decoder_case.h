// One golden trace as a case for a decoder.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "conformance/golden/golden.h"
#include "conformance/rules/rule.h"
#include "pipecheck/transport/clock.h"

namespace pipecheck::conformance {

struct DecoderSetup {
  std::vector<std::string> command{};
  Duration timeout{};
  // The rules that the decoder breaks on plain traces. When a big-endian trace, say, shows the same
  // defect, that is no defect of its byte order.
  std::set<std::string> broken_when_plain{};
  std::string log_dir{};
};

// Valid, and with no variation: only its packet types are put to the test.
bool IsPlain(const Golden& golden);

std::vector<const Rule*> DecoderRulesOf(const Golden& golden);

reports::Outcome RunDecoderCase(const Golden& golden, const DecoderSetup& setup);

}  // namespace pipecheck::conformance
