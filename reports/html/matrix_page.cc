#include "reports/html/html.h"
#include "reports/html/view.h"
#include "reports/wording.h"

namespace pipecheck::reports {
namespace html {
namespace {

View MatrixRowView(const Matrix::Row& row) {
  View cells = List();
  for (const RuleVerdict* cell : row.cells) {
    std::string why = cell ? cell->skip_reason : "";
    if (cell && !cell->sightings.empty()) why = Sentence(*cell->sightings.front().finding);
    cells.push_back(
        Object({{"status", Text(cell ? NameOf(cell->status) : "")}, {"why", Text(why)}}));
  }
  return Object({{"id", Text(row.rule->id)},
                 {"level", std::string(NameOf(row.rule->level))},
                 {"text", Text(row.rule->text)},
                 {"cells", cells}});
}

View MatrixView(const Matrix& matrix) {
  View columns = List();
  for (const Matrix::Column& column : matrix.columns()) {
    columns.push_back(Object({{"name", Text(column.name)},
                              {"conclusion", ConclusionOf(*column.report, column.verdict)},
                              {"counts", CountsOf(column.verdict)},
                              {"suite", Text(column.report->suite_version)},
                              {"date", Text(column.report->date)},
                              {"command", Text(column.report->command)}}));
  }
  View sections = List();
  for (const Matrix::Section& section : matrix.sections()) {
    View rows = List();
    for (const Matrix::Row& row : section.rows) rows.push_back(MatrixRowView(row));
    sections.push_back(Object({{"section", Text(section.title)}, {"rows", rows}}));
  }
  return Object({{"page_title", "Conformance matrix"},
                 {"columns", columns},
                 {"width", std::to_string(matrix.columns().size() + 1)},
                 {"sections", sections}});
}

}  // namespace
}  // namespace html

std::string RenderHtml(const Matrix& matrix) {
  return html::RenderAsset("matrix", html::MatrixView(matrix));
}

}  // namespace pipecheck::reports
