#include "cli/summarizing.h"

#include <cmath>
#include <iostream>
#include <stdexcept>

#include <CLI/CLI.hpp>

#include "recording/compare/terminal.h"
#include "recording/summary/formats/formats.h"
#include "recording/summary/summarizer.h"
#include "recording/summary/terminal.h"

namespace pipecheck::cli {

Summarizing::Summarizing(CLI::App& parser) : input_(parser) {
  constexpr int kMostCounted = 1'000'000;
  parser
      .add_option_function<double>(
          "--max-slowdown", [this](double percent) { max_slowdown_ = percent; },
          "Fail if a network's median is slower by more than this")
      ->type_name("PERCENT")
      ->check(CLI::Number.description(""));
  parser
      .add_option("--warmup", warmup_, "Leave this many inferences out of each median (default: 1)")
      ->type_name("N")
      ->check(CLI::Range(0, kMostCounted).description(""));
  parser
      .add_option_function<int>(
          "--top", [this](int count) { top_ = count; }, "Show this many layers of each network")
      ->type_name("N")
      ->check(CLI::Range(0, kMostCounted).description(""));
  parser.add_option("--json", json_, "Write it as JSON; - is standard output")->type_name("FILE");
  parser.add_option("--csv", csv_, "Write it as CSV")->type_name("FILE");
  parser.add_option("--html", html_, "Write it as one page, with plots")->type_name("FILE");
  parser.add_option("--markdown", markdown_, "Write it for a pull request")->type_name("FILE");
}

void Summarizing::Open(const std::vector<std::string>& inputs) {
  if (max_slowdown_ && !(std::isfinite(*max_slowdown_) && *max_slowdown_ >= 0))
    throw std::runtime_error("--max-slowdown must be a percentage of 0 or more, such as 5");
  input_.Check(inputs);
  for (const std::string& path : inputs) outputs_.AddInput(path);
  outputs_.Add("--json", json_, FileKind::kSummaryJson);
  outputs_.Add("--csv", csv_, FileKind::kSummaryCsv);
  outputs_.Add("--html", html_, FileKind::kSummaryPage);
  outputs_.Add("--markdown", markdown_, FileKind::kSummaryMarkdown);
  outputs_.Open();
}

recording::Summary Summarizing::Read(const std::vector<std::string>& paths) const {
  recording::Summarizer summarizer(warmup_);
  const auto [totals, notes] = input_.Read(paths, summarizer);
  recording::Summary summary = summarizer.Take(totals);
  summary.notes.insert(summary.notes.end(), notes.begin(), notes.end());
  return summary;
}

std::ostream& Summarizing::out() const {
  return outputs_.TakesStandardOutput() ? std::cerr : std::cout;
}

void Summarizing::Print(const recording::Summary& summary) const {
  recording::Print(summary, out(), top_.value_or(recording::kAllLayers));
}

void Summarizing::Print(const recording::Comparison& comparison) const {
  recording::Print(comparison, out(), top_.value_or(recording::kChangesShown));
}

void Summarizing::Save(const recording::Summary& summary,
                       const std::optional<recording::Comparison>& comparison) const {
  if (!json_.empty()) outputs_.Save(json_, SummaryJson(summary, comparison));
  if (!csv_.empty()) outputs_.Save(csv_, SummaryCsv(summary, comparison));
  if (!html_.empty())
    outputs_.Save(html_, SummaryPage(summary, comparison, top_.value_or(recording::kAllLayers)));
  if (!markdown_.empty()) {
    outputs_.Save(markdown_,
                  SummaryMarkdown(summary, comparison, top_.value_or(recording::kChangesShown)));
  }
}

int Summarizing::ExitStatusOf(recording::Gate gate) {
  if (gate == recording::Gate::kHolds) return 0;
  return gate == recording::Gate::kFails ? 1 : 2;
}

}  // namespace pipecheck::cli
