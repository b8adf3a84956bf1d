// Several reports side by side.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/verdict/changes.h"
#include "reports/verdict/verdict.h"

namespace pipecheck::reports {

// It points into its reports, which must outlive it.
class Matrix {
 public:
  struct Column {
    std::string name;
    const Report* report;
    Verdict verdict;
  };
  struct Row {
    const RuleInfo* rule;
    std::vector<const RuleVerdict*> cells;  // Null where a report does not have the rule.
  };
  struct Section {
    std::string title;
    std::vector<Row> rows;
  };

  struct FeatureRow {
    std::string title;
    std::vector<const FeatureVerdict*> cells;  // Null where a report does not have the feature.
  };

  // A report past the end of `names` is named after its implementation.
  Matrix(const std::vector<Report>& reports, const std::vector<std::string>& names);
  Matrix(const Matrix&) = delete;
  Matrix& operator=(const Matrix&) = delete;

  const std::vector<Column>& columns() const { return columns_; }
  const std::vector<Section>& sections() const { return sections_; }
  std::vector<FeatureRow> Features() const;
  // After ListChanges: how many of the first sections are changes.
  const std::optional<std::size_t>& change_sections() const { return change_sections_; }

  // For two columns, the earlier first: puts a section before the others for each kind of change.
  void ListChanges();
  Changes Judged() const;
  // Those sections, as plain text.
  std::string ChangesText() const;

 private:
  std::vector<std::string> FeatureChanges() const;

  std::vector<Column> columns_;
  std::vector<Section> sections_;
  std::optional<std::size_t> change_sections_;
};

}  // namespace pipecheck::reports
