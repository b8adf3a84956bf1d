// The text of docs/specification.md, which a report carries so that its links need no other file.
#pragma once

#include <string>

#include "reports/html/view.h"

namespace pipecheck::reports::html {

// A list of its chapters. Each has an `anchor`, and its `title` and `body` as HTML.
View SpecificationView();

// The id, in the page, of the heading that explains the rule.
std::string SpecificationAnchor(const std::string& rule_id);

}  // namespace pipecheck::reports::html
