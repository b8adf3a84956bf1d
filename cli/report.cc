#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <memory>
#include <stdexcept>

#include <CLI/CLI.hpp>

#include "cli/command.h"
#include "cli/judging.h"
#include "cli/saved_report.h"
#include "reference/trace/text.h"
#include "reports/html/html.h"
#include "reports/markdown.h"
#include "reports/merge.h"
#include "reports/secrets.h"

namespace pipecheck::cli {
namespace {

struct ReportOptions {
  std::vector<std::string> paths;
  std::vector<std::string> names;
  std::string baseline;
  std::string markdown;
};

std::vector<reports::Report> LoadReports(const std::vector<std::string>& paths,
                                         const reports::Policy& policy,
                                         bool replaces_known_failures) {
  std::vector<reports::Report> loaded;
  for (const std::string& path : paths) {
    loaded.push_back(ReadSavedReport(path).report);
    reports::Policy& saved = loaded.back().policy;
    saved.strict = saved.strict || policy.strict;
    saved.required.insert(saved.required.end(), policy.required.begin(), policy.required.end());
    saved.claims.insert(saved.claims.end(), policy.claims.begin(), policy.claims.end());
    if (replaces_known_failures) saved.known_failures = policy.known_failures;
  }
  return reports::MergeShards(std::move(loaded));
}

reports::Conclusion JudgeDemands(const reports::Matrix::Column& column,
                                 const reports::Policy& given) {
  if (given.claims.empty() && given.required.empty()) return reports::Conclusion::kPassed;
  const reports::Conclusion conclusion = reports::JudgeDemands(column.verdict);
  if (conclusion != reports::Conclusion::kPassed)
    std::cerr << trace::Printable(column.name) << " does not meet --claim or --require.\n";
  return conclusion;
}

int Compare(std::vector<reports::Report> runs, ReportOptions options, Judging& judging,
            const reports::Policy& given) {
  if (judging.NeedsOneReport()) {
    throw std::runtime_error(
        "--json, --junit, --badge and --write-known-failures hold one run. To compare runs, use "
        "--html or "
        "--markdown");
  }
  const bool changes = !options.baseline.empty();
  if (changes) {
    if (runs.size() > 1)
      throw std::runtime_error("--baseline is compared with one run, and these are several");
    runs.insert(runs.begin(), std::move(LoadReports({options.baseline}, {}, false).front()));
    if (options.names.empty()) options.names = {"Before", "Now"};
  }
  for (reports::Report& run : runs) run = reports::WithoutSecrets(std::move(run), environ);
  reports::Matrix matrix(runs, options.names);
  if (changes) matrix.ListChanges();
  if (!changes && options.markdown.empty() && judging.html().empty()) options.markdown = "-";
  if (changes)
    (judging.outputs().TakesStandardOutput() ? std::cerr : std::cout) << matrix.ChangesText();
  if (!options.markdown.empty()) judging.outputs().Save(options.markdown, RenderMarkdown(matrix));
  if (!judging.html().empty()) judging.outputs().Save(judging.html(), RenderHtml(matrix));
  reports::Conclusion worst = changes ? matrix.Judged().conclusion : reports::Conclusion::kPassed;
  for (const auto& column : std::span(matrix.columns()).subspan(changes ? 1 : 0))
    worst = std::max(worst, JudgeDemands(column, given));
  return static_cast<int>(worst);
}

int Report(const ReportOptions& options, Judging& judging, const Invocation& invocation) {
  for (const std::string& path : options.paths) judging.outputs().AddInput(path, "--json");
  judging.outputs().AddInput(options.baseline);
  judging.outputs().Add("--markdown", options.markdown, FileKind::kMarkdown);
  const reports::Policy given = judging.Begin(invocation).policy;
  std::vector<reports::Report> runs =
      LoadReports(options.paths, given, judging.has_known_failures());
  if (options.names.size() > runs.size() + (options.baseline.empty() ? 0 : 1)) {
    throw std::runtime_error("there are more --name options than runs");
  }
  if (runs.size() > 1 || !options.baseline.empty())
    return Compare(std::move(runs), options, judging, given);
  if (!options.markdown.empty()) {
    const std::vector masked{reports::WithoutSecrets(runs.front(), environ)};
    judging.outputs().Save(options.markdown,
                           RenderMarkdown(reports::Matrix(masked, options.names)));
  }
  return judging.Publish(runs.front());
}

}  // namespace

Command AddReport(CLI::App& app) {
  CLI::App* parser =
      app.add_subcommand("report", "Render saved reports, merge shards, compare runs");
  auto options = std::make_shared<ReportOptions>();
  parser->add_option("REPORT", options->paths, "Files that --json wrote")->required();
  parser
      ->add_option("--baseline", options->baseline,
                   "Show what broke and was mended since this report")
      ->type_name("REPORT");
  parser->add_option("--name", options->names, "The heading of the next column")
      ->allow_extra_args(false);
  parser->add_option("--markdown", options->markdown, "Write the verdicts as a Markdown table")
      ->type_name("FILE");
  auto judging = std::make_shared<Judging>(*parser);
  return {parser,
          [=](const Invocation& invocation) { return Report(*options, *judging, invocation); }};
}

}  // namespace pipecheck::cli
