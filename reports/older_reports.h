// Reports of 86c60ce and before hold sentences where later ones hold codes. This is the only place
// that reads such a sentence.
#pragma once

#include <string>

#include "reports/verdict/outcome.h"

namespace pipecheck::reports {

// `otherwise` is the cause of a sentence that is not recognised, which becomes its detail.
Reason ReasonInWords(const std::string& words, Cause otherwise);

// `crash` is the field of that name, which the first reports lack too.
Symptom SymptomInWords(const Finding& finding, bool crash);

}  // namespace pipecheck::reports
