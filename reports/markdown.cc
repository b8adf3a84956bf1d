#include "reports/markdown.h"

#include <fmt/format.h>

#include "reference/trace/text.h"
#include "reports/wording.h"

namespace pipecheck::reports {

std::string MarkdownText(std::string_view bytes) {
  std::string text;
  for (const char c : trace::Printable(bytes)) {
    const bool starts_link =
        (c == '/' && text.ends_with(':')) || (c == '.' && text.ends_with("www"));
    // GitHub finds addresses and mentions after it has undone escapes. A word joiner stops it.
    const bool names_issue = text.ends_with('#') && c >= '0' && c <= '9';
    if (starts_link || names_issue || text.ends_with('@')) text += "&#8288;";
    if (std::string_view("\\|*_`<[&~$").find(c) != std::string_view::npos) text += '\\';
    text += c;
  }
  return text;
}

std::string RenderMarkdown(const Matrix& matrix) {
  std::string text = "| Implementation | Verdict | Rules |\n|---|---|---|\n";
  std::string heading;
  std::string ruler;
  for (const Matrix::Column& column : matrix.columns()) {
    text += fmt::format("| {} | {} | {} |\n", MarkdownText(column.name),
                        ConclusionOf(*column.report, column.verdict), CountsOf(column.verdict));
    heading += " " + MarkdownText(column.name) + " |";
    ruler += "---|";
  }
  const std::vector<Matrix::FeatureRow> features = matrix.Features();
  if (!features.empty()) text += "\n| Feature |" + heading + "\n|---|" + ruler + "\n";
  for (const Matrix::FeatureRow& row : features) {
    text += "| " + row.title + " |";
    for (const FeatureVerdict* cell : row.cells) {
      const char* const stress = cell && cell->status == FeatureStatus::kFails ? "**" : "";
      text += cell ? fmt::format(" {0}{1}{0} |", stress, NameOf(cell->status)) : " |";
    }
    text += "\n";
  }
  text += "\n| Rule | Level |" + heading + "\n|---|---|" + ruler + "\n";
  for (const Matrix::Section& section : matrix.sections()) {
    text += "| **" + MarkdownText(section.title) + "** |\n";
    for (const Matrix::Row& row : section.rows) {
      text += fmt::format("| {} | {} |", MarkdownText(row.rule->id), NameOf(row.rule->level));
      for (const RuleVerdict* cell : row.cells) {
        const char* const stress =
            cell && cell->status != Status::kPass && cell->status != Status::kSkip ? "**" : "";
        text += cell ? fmt::format(" {0}{1}{0} |", stress, NameOf(cell->status)) : " |";
      }
      text += "\n";
    }
  }
  return text;
}

}  // namespace pipecheck::reports
