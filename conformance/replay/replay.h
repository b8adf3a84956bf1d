// Plays one side of a conversation against a program, and judges what the program does.
// `pipecheck replay` and the black-box fuzzer both use it, so the one repeats what the other finds.
#pragma once

#include "conformance/cases/subject.h"
#include "conformance/cases/trial.h"
#include "reference/trace/chunk.h"
#include "reports/outcome.h"

namespace pipecheck::conformance {

struct ReplayOptions {
  Side program = Side::kTarget;
  double timeout_scale = 1;              // For the program's answers. Pauses stay as they are.
  Duration patience = Trial::kPatience;  // For an answer that is owed, before the scale.
  // For a target to die of a last packet that is unfinished. It may first fill the claimed length.
  Duration last_wait = std::chrono::milliseconds(1500);
};

// Starts the subject, sends each chunk of the other side as one write after its pause, checks that
// the program still answers, and stops it. The program's own chunks only tell what to wait for.
//
// The outcome has the case id "trace", and always the conversation. A finding with no place is a
// death, a hang-up or a silence, filed under the rule of the latest provocation: see conduct.h.
// Throws NoVerdict.
reports::Outcome Replay(const trace::Conversation& recording, Subject& subject, Clock& clock,
                        const ReplayOptions& options);

bool IsDeath(const reports::Finding& finding);

}  // namespace pipecheck::conformance
