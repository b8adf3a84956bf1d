// Reports as GitHub's Markdown.
#pragma once

#include <string>
#include <string_view>

#include "reports/matrix.h"

namespace pipecheck::reports {

// Any bytes as text for a table's cell: no markup, HTML, link, mention or formula.
std::string MarkdownText(std::string_view bytes);

// It has no dates or times, so the same verdicts give the same text.
std::string RenderMarkdown(const Matrix& matrix);

}  // namespace pipecheck::reports
