// Runs cases one after another with few starts. A case goes on with the last one's process, and if
// anything then looks wrong, it is played again on a new one.
#pragma once

#include "conformance/runner/run_cases.h"

namespace pipecheck::conformance {

// Call it in a job of `launcher`. A later outcome of a case replaces an earlier one.
void RunInTurn(const Launcher& launcher, process::ProcessSubject& subject,
               std::span<const Case* const> cases, const CaseRunner& run,
               const std::function<void(const reports::Outcome&)>& give);

}  // namespace pipecheck::conformance
