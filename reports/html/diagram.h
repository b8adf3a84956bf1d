// A case's conversation as the rows of a sequence diagram.
#pragma once

#include "reports/html/view.h"
#include "reports/verdict/outcome.h"

namespace pipecheck::reports::html {

// False if the outcome has no conversation. Its size is bounded: it shows what lies around the
// finding's bytes, or else around the end, and counts the rest.
View DiagramView(const Outcome& outcome, const Finding& finding);

}  // namespace pipecheck::reports::html
