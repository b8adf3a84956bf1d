// Checks a saved report. docs/certificates.md says what that proves, and what it can't.
// Each function gives a sentence for each thing that is wrong.
#pragma once

#include <string>
#include <vector>

#include "reports/verdict/verdict.h"

namespace pipecheck::conformance {

using Objections = std::vector<std::string>;

// That it is a certification with every case and rule, and that it says what was tested.
Objections CheckWhole(const reports::Report& report, const reports::Verdict& verdict);

// That the stored conversations break no rule which the report passes.
Objections CheckConversations(const reports::Report& report, const reports::Verdict& verdict);

// That the file is the program, or with `library` a library that it had loaded. Throws if the file
// can't be read.
Objections CheckFile(const reports::Program& program, const std::string& path, bool library);

}  // namespace pipecheck::conformance
