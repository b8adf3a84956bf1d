#include <algorithm>
#include <cmath>
#include <iostream>
#include <memory>
#include <optional>
#include <stdexcept>

#include <CLI/CLI.hpp>

#include "cli/command.h"
#include "cli/files.h"
#include "cli/outputs.h"
#include "cli/trace_input.h"
#include "recording/summary/formats/formats.h"
#include "recording/summary/summarizer.h"
#include "recording/summary/terminal.h"

namespace pipecheck::cli {
namespace {

struct SummaryOptions {
  std::vector<std::string> traces;
  std::vector<std::string> baselines;
  std::optional<double> max_slowdown;
  std::string json;
  std::string csv;
  std::string html;
};

// A host's file among them does no harm, so that PREFIX.* may be given.
recording::Summary Summarize(const std::vector<std::string>& paths) {
  recording::Summarizer summarizer;
  recording::ProfileReader reader(summarizer);
  std::vector<std::string> notes;
  for (const std::string& path : paths) {
    const std::uint64_t packets = reader.totals().packets;
    ReadTraceFile(path, [&](const trace::Piece& piece) { reader.Feed(piece); });
    reader.EndTrace();
    if (reader.totals().packets == packets)
      notes.push_back(InputName(path) + ": it has no whole packet from a target");
  }
  if (notes.size() == paths.size())
    throw std::runtime_error(notes.front() +
                             ". If it is the host's side, give the target's: PREFIX.target.bin, or "
                             "Arm NN's outgoing file");
  recording::Summary summary = summarizer.Take(reader.Finish());
  for (const std::string& note : notes) summary.notes.push_back(trace::Printable(note) + ".");
  return summary;
}

int RunSummary(const SummaryOptions& options) {
  if (options.max_slowdown && !(std::isfinite(*options.max_slowdown) && *options.max_slowdown >= 0))
    throw std::runtime_error("--max-slowdown must be a percentage of 0 or more, such as 5");
  if (std::ranges::count(options.traces, "-") + std::ranges::count(options.baselines, "-") > 1)
    throw std::runtime_error("standard input can be read only once");
  Outputs outputs;
  for (const std::string& path : options.traces) outputs.AddInput(path);
  for (const std::string& path : options.baselines) outputs.AddInput(path);
  outputs.Add("--json", options.json, FileKind::kSummaryJson);
  outputs.Add("--csv", options.csv, FileKind::kSummaryCsv);
  outputs.Add("--html", options.html, FileKind::kSummaryPage);
  outputs.Open();

  const recording::Summary summary = Summarize(options.traces);
  std::optional<recording::Comparison> comparison;
  if (!options.baselines.empty())
    comparison = Compare(Summarize(options.baselines), summary, options.max_slowdown);

  std::ostream& out = outputs.TakesStandardOutput() ? std::cerr : std::cout;
  Print(summary, out);
  if (comparison) Print(*comparison, out);
  if (!options.json.empty()) outputs.Save(options.json, SummaryJson(summary, comparison));
  if (!options.csv.empty()) outputs.Save(options.csv, SummaryCsv(summary, comparison));
  if (!options.html.empty()) outputs.Save(options.html, SummaryPage(summary, comparison));

  if (!comparison || !comparison->gate || comparison->gate == recording::Gate::kHolds) return 0;
  return comparison->gate == recording::Gate::kFails ? 1 : 2;
}

}  // namespace

Command AddSummary(CLI::App& app) {
  CLI::App* parser =
      app.add_subcommand("summary", "Show what is slow in a trace, and whether it got slower");
  auto options = std::make_shared<SummaryOptions>();
  parser->add_option("TRACE", options->traces, "Raw packets or JSON Lines; - is standard input")
      ->required();
  CLI::Option* baseline =
      parser
          ->add_option("--baseline", options->baselines,
                       "Show what changed since this trace; repeat it for several")
          ->type_name("TRACE")
          ->allow_extra_args(false);
  parser
      ->add_option_function<double>(
          "--max-slowdown", [=](double percent) { options->max_slowdown = percent; },
          "Fail if a network's median is slower by more than this")
      ->type_name("PERCENT")
      ->check(CLI::Number.description(""))
      ->needs(baseline);
  parser->add_option("--json", options->json, "Write it as JSON; - is standard output")
      ->type_name("FILE");
  parser->add_option("--csv", options->csv, "Write it as CSV")->type_name("FILE");
  parser->add_option("--html", options->html, "Write it as one page, with plots")
      ->type_name("FILE");
  parser->footer(
      "Exit status: 0 done and within the limit, 1 slower than the limit,\n"
      "2 bad input, a trace has lost data, or the runs are too few or too noisy to tell.");
  return {parser, [=](const Invocation& /*invocation*/) { return RunSummary(*options); }};
}

}  // namespace pipecheck::cli
