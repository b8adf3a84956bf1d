// From what `replay` takes to the draft of a scenario.
#pragma once

#include "conformance/player/case_options.h"
#include "conformance/replay/replay_input.h"
#include "conformance/rules/rule.h"
#include "conformance/scenario/writer.h"
#include "process/subject/subject.h"

namespace pipecheck::conformance {

// Plays the walk, and shrinks it if it breaks a rule: `wanted` if that is among them. The outcome
// has the findings, the conversation and the steps that are left.
reports::Outcome PlayAndShrink(const ReplayInput& input, const std::string& wanted,
                               process::Subject& subject, Clock& clock, const CaseOptions& options);

// The rule that a scenario should be about: `wanted` if it is among them, or else the first MUST.
// Null if there is none.
const Rule* ChooseRule(const std::vector<std::string>& broken, const std::string& wanted);

// `source` names the file that the input is from. `played` is PlayAndShrink's outcome, or null.
scenario::Draft DraftOf(const ReplayInput& input, const std::string& source,
                        const std::string& wanted, const reports::Outcome* played);

}  // namespace pipecheck::conformance
