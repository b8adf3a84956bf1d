#include <iostream>
#include <memory>
#include <stdexcept>

#include <CLI/CLI.hpp>

#include "cli/command.h"
#include "cli/files.h"
#include "cli/judging.h"
#include "reports/html/html.h"
#include "reports/json.h"
#include "reports/markdown.h"
#include "reports/merge.h"

namespace pipecheck::cli {
namespace {

constexpr std::size_t kMaxReportSize = std::size_t{256} << 20;

struct ReportOptions {
  std::vector<std::string> paths;
  std::vector<std::string> names;
  std::string baseline;
  std::string markdown;
};

std::vector<reports::Report> LoadReports(const std::vector<std::string>& paths,
                                         const reports::Policy& policy) {
  std::vector<reports::Report> loaded;
  for (const std::string& path : paths) {
    const std::string text = ReadWholeFile(path, kMaxReportSize);
    try {
      loaded.push_back(reports::ReportFromJson(text));
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(InputName(path) + ": " + error.what());
    }
    reports::Policy& saved = loaded.back().policy;
    saved.strict = saved.strict || policy.strict;
    saved.required.insert(saved.required.end(), policy.required.begin(), policy.required.end());
    if (!policy.known_failures.empty()) saved.known_failures = policy.known_failures;
  }
  return reports::MergeShards(std::move(loaded));
}

int Compare(std::vector<reports::Report> runs, ReportOptions options, const Judging& judging) {
  if (judging.NeedsOneReport()) {
    throw std::runtime_error(
        "--json, --junit and --write-known-failures hold one run. To compare runs, use --html or "
        "--markdown");
  }
  const bool changes = !options.baseline.empty();
  if (changes) {
    if (runs.size() > 1)
      throw std::runtime_error("--baseline is compared with one run, and these are several");
    runs.insert(runs.begin(), std::move(LoadReports({options.baseline}, {}).front()));
    if (options.names.empty()) options.names = {"Before", "Now"};
  }
  reports::Matrix matrix(runs, options.names);
  const bool broke = changes && matrix.ListChanges();
  if (!changes && options.markdown.empty() && judging.html().empty()) options.markdown = "-";
  if (changes)
    (options.markdown == "-" || judging.html() == "-" ? std::cerr : std::cout)
        << matrix.ChangesText();
  if (!options.markdown.empty()) SaveFile(options.markdown, RenderMarkdown(matrix));
  if (!judging.html().empty()) SaveFile(judging.html(), RenderHtml(matrix));
  if (changes && matrix.columns().back().verdict.conclusion == reports::Conclusion::kNoVerdict) {
    return matrix.columns().back().verdict.exit_code();
  }
  return broke ? 1 : 0;
}

int Report(const ReportOptions& options, Judging& judging, const Invocation& invocation) {
  std::vector<reports::Report> runs = LoadReports(options.paths, judging.Begin(invocation).policy);
  if (options.names.size() > runs.size() + (options.baseline.empty() ? 0 : 1)) {
    throw std::runtime_error("there are more --name options than runs");
  }
  if (runs.size() > 1 || !options.baseline.empty())
    return Compare(std::move(runs), options, judging);
  if (!options.markdown.empty())
    SaveFile(options.markdown, RenderMarkdown(reports::Matrix(runs, options.names)));
  return judging.Publish(runs.front(), /*stdout_taken=*/options.markdown == "-");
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
