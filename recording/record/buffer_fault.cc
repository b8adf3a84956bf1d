#include "recording/record/buffer_fault.h"

#include <algorithm>
#include <array>

namespace pipecheck::conformance {

std::string ExplainBufferFault(const TargetSource& source) {
  // The exception's name, if it is not caught, and what a program that catches it would print.
  constexpr std::array kSigns{"BufferExhaustion", "No free buffers", "No space left in buffer"};
  const std::string errors = source.has_program() ? source.subject()->stderr_tail() : "";
  if (errors.find("so Arm NN drops packets") != std::string::npos)  // From the preload library.
    return "The recording is incomplete: Arm NN dropped packets, because none was read for 5 s.";
  if (std::ranges::none_of(
          kSigns, [&](const char* sign) { return errors.find(sign) != std::string::npos; }))
    return {};
  return std::string(
             "Arm NN ran out of profiling buffers, so the recording is incomplete. This is a fault "
             "of Arm NN, with any host: it throws an exception when it writes its timeline faster "
             "than it sends it, as with a network of many layers. ") +
         (source.options().preload_armnn
              ? "Even the larger pool of --preload-armnn was not enough. Run fewer inferences, "
                "pause between them, or leave a core free."
              : "Give --preload-armnn, which raises its pool from 60 KiB to 48 MiB.");
}

}  // namespace pipecheck::conformance
