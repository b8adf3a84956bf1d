#include "reports/matrix.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>

#include <fmt/format.h>

#include "reference/trace/text.h"
#include "reports/wording.h"

namespace pipecheck::reports {
namespace {

constexpr std::array kChangeTitles = {"Broke", "Mended", "No longer tested"};

}  // namespace

Matrix::Matrix(const std::vector<Report>& reports, const std::vector<std::string>& names) {
  std::map<std::string, int> uses;
  for (const Report& report : reports) {
    std::string name =
        columns_.size() < names.size() ? names[columns_.size()] : SubjectName(report);
    if (const int use = ++uses[name]; use > 1) name += fmt::format(" ({})", use);
    columns_.push_back({std::move(name), &report, Judge(report)});
  }
  std::vector<Row> rows;
  std::map<std::string_view, std::size_t> row_of;
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    for (const RuleVerdict& rule : columns_[column].verdict.rules) {
      const auto [entry, is_new] = row_of.emplace(rule.rule->id, rows.size());
      if (is_new) rows.push_back({rule.rule, std::vector<const RuleVerdict*>(columns_.size())});
      rows[entry->second].cells[column] = &rule;
    }
  }
  std::map<std::string, std::size_t> section_of;
  for (Row& row : rows) {
    const auto [entry, is_new] = section_of.emplace(SectionTitle(row.rule->id), sections_.size());
    if (is_new) sections_.push_back({entry->first, {}});
    sections_[entry->second].rows.push_back(std::move(row));
  }
}

void Matrix::ListChanges() {
  std::map<Change, std::vector<Row>> changes;
  for (Section& section : sections_) {
    std::erase_if(section.rows, [&](const Row& row) {
      const auto change = ChangeOf(row.cells.front(), row.cells.back());
      if (change) changes[*change].push_back(row);
      return change.has_value();
    });
  }
  std::erase_if(sections_, [](const Section& section) { return section.rows.empty(); });
  std::size_t& count = change_sections_.emplace(0);
  for (const auto& [change, rows] : changes) {
    sections_.insert(sections_.begin() + static_cast<std::ptrdiff_t>(count++),
                     {kChangeTitles[static_cast<std::size_t>(change)], rows});
  }
}

Changes Matrix::Judged() const {
  const Column& before = columns_.front();
  const Column& now = columns_.back();
  return JudgeChanges(*before.report, before.verdict, *now.report, now.verdict);
}

std::vector<Matrix::FeatureRow> Matrix::Features() const {
  std::vector<FeatureRow> rows;
  std::set<Peer> peers;
  for (const Column& column : columns_) {
    for (const FeatureVerdict& feature : column.verdict.features)
      peers.insert(feature.feature->peer);
  }
  for (const Feature& feature : AllFeatures()) {
    if (!peers.contains(feature.peer)) continue;
    FeatureRow& row = rows.emplace_back(
        FeatureRow{peers.size() > 1 ? fmt::format("{} {}", NameOf(feature.peer), feature.name)
                                    : std::string(feature.name),
                   {}});
    for (const Column& column : columns_) {
      const auto found =
          std::ranges::find(column.verdict.features, &feature, &FeatureVerdict::feature);
      row.cells.push_back(found != column.verdict.features.end() ? &*found : nullptr);
    }
  }
  return rows;
}

std::vector<std::string> Matrix::FeatureChanges() const {
  const Changes changes = Judged();
  const Verdict& before = columns_.front().verdict;
  std::vector<std::string> lines;
  lines.reserve(changes.lost.size() + changes.untested.size());
  for (const FeatureVerdict* feature : changes.lost)
    lines.push_back("The program has lost a feature: " + TitleOf(*feature, before));
  for (const FeatureVerdict* feature : changes.untested) {
    const std::vector<FeatureVerdict>& all = columns_.back().verdict.features;
    const auto now = std::ranges::find(all, feature->feature, &FeatureVerdict::feature);
    lines.push_back(
        "A feature is no longer tested, so it can't be compared: " + TitleOf(*feature, before) +
        (now != all.end() ? " (" + DetailsOf(*now) + ")" : ""));
  }
  return lines;
}

std::string Matrix::ChangesText() const {
  const auto status = [](const RuleVerdict* rule) {
    return rule ? NameOf(rule->status) : "absent";
  };
  std::string text;
  for (const std::string& line : FeatureChanges()) text += line + "\n\n";
  for (std::size_t i = 0; i < change_sections_.value_or(0); ++i) {
    text += sections_[i].title + ":\n";
    for (const Row& row : sections_[i].rows) {
      const RuleVerdict* const now = row.cells.back();
      text += fmt::format("  {} ({}): {} -> {}\n", trace::Printable(row.rule->id),
                          NameOf(row.rule->level), status(row.cells.front()), status(now));
      if (now && !now->occurrences.empty())
        text += "      " + Sentence(*now->occurrences.front().finding) + "\n";
    }
    text += "\n";
  }
  if (text.empty()) text = "No rule broke, was mended or lost its test.\n\n";
  for (const Column& column : columns_) {
    text += fmt::format("{}: {}\n", trace::Printable(column.name),
                        Summary(*column.report, column.verdict));
  }
  return text;
}

}  // namespace pipecheck::reports
