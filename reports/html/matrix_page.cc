#include <algorithm>
#include <set>
#include <span>

#include <fmt/format.h>

#include "reports/html/html.h"
#include "reports/html/view.h"
#include "reports/wording.h"

namespace pipecheck::reports {
namespace html {
namespace {

View MatrixRowView(const Matrix& matrix, const Matrix::Row& row) {
  View cells = List();
  std::set<std::string_view> statuses;
  for (auto column = matrix.columns().begin(); const RuleVerdict* cell : row.cells) {
    const std::string_view status = cell ? NameOf(cell->status) : "";
    statuses.insert(status);
    std::string why = cell ? WordsOf(cell->skip) : "";
    if (cell && !cell->occurrences.empty()) why = Sentence(*cell->occurrences.front().finding);
    cells.push_back(Object({{"name", Text(column->name)},
                            {"status", Text(status)},
                            {"statuses", cell ? FilterStatuses(*cell, column->verdict) : ""},
                            {"why", Text(why)}}));
    ++column;
  }
  return Object({{"id", Text(row.rule->id)},
                 {"level", std::string(NameOf(row.rule->level))},
                 {"feature", FeatureName(*row.rule)},
                 {"text", Text(row.rule->text)},
                 {"differs", statuses.size() > 1},
                 {"cells", cells}});
}

View FeatureRowsView(const Matrix& matrix) {
  View rows = List();
  for (const Matrix::FeatureRow& row : matrix.Features()) {
    View cells = List();
    for (auto column = matrix.columns().begin(); const FeatureVerdict* cell : row.cells) {
      View view = FeatureView(cell);
      view.set("name", Text(column++->name));
      cells.push_back(view);
    }
    rows.push_back(Object({{"feature", row.title}, {"cells", cells}}));
  }
  return rows;
}

// For a comparison with a baseline: each kind of change, with its rules.
View ChangesView(const Matrix& matrix) {
  View changes = List();
  for (const Matrix::Section& section :
       std::span(matrix.sections()).first(matrix.change_sections().value_or(0))) {
    View rules = List();
    for (const Matrix::Row& row : section.rows)
      rules.push_back(Object({{"id", Text(row.rule->id)}}));
    changes.push_back(Object({{"change", section.title},
                              {"tone", section.title == "Broke"    ? "fail"
                                       : section.title == "Mended" ? "pass"
                                                                   : "skip"},
                              {"rules", rules}}));
  }
  return changes;
}

std::string TitleOfMatrix(const Matrix& matrix) {
  if (!matrix.change_sections()) return "Conformance matrix";
  const auto count = [&](const char* title) {
    const auto changes = std::span(matrix.sections()).first(*matrix.change_sections());
    const auto found = std::ranges::find(changes, title, &Matrix::Section::title);
    return found != changes.end() ? found->rows.size() : 0;
  };
  std::string title = fmt::format("Since the baseline: {} broke, {} mended",
                                  Counted(count("Broke"), "rule"), count("Mended"));
  const Changes changes = matrix.Judged();
  const Verdict& before = matrix.columns().front().verdict;
  for (const FeatureVerdict* each : changes.lost) title += ", " + TitleOf(*each, before) + " lost";
  for (const FeatureVerdict* each : changes.untested)
    title += ", " + TitleOf(*each, before) + " no longer tested";
  return title;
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
    for (const Matrix::Row& row : section.rows) rows.push_back(MatrixRowView(matrix, row));
    sections.push_back(Object({{"section", Text(section.title)}, {"rows", rows}}));
  }
  return Object({{"page_title", TitleOfMatrix(matrix)},
                 {"is_matrix", true},
                 {"changes", ChangesView(matrix)},
                 {"features", FeatureRowsView(matrix)},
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
