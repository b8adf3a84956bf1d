#include <memory>
#include <optional>
#include <ostream>

#include <CLI/CLI.hpp>

#include "cli/command.h"
#include "cli/summarizing.h"

namespace pipecheck::cli {
namespace {

struct SummaryTraces {
  std::vector<std::string> now;
  std::vector<std::string> baseline;
};

int RunSummary(const SummaryTraces& traces, Summarizing& summarizing) {
  std::vector<std::string> inputs = traces.now;
  inputs.insert(inputs.end(), traces.baseline.begin(), traces.baseline.end());
  summarizing.Open(inputs);

  const recording::Summary summary = summarizing.Read(traces.now);
  std::optional<recording::Comparison> comparison;
  if (!traces.baseline.empty()) {
    recording::Pools baseline;
    recording::Pools now;
    baseline.AddEachSession(summarizing.Read(traces.baseline));
    now.AddEachSession(summary);
    comparison = Compare(baseline, now, {summarizing.max_slowdown()});
  }

  summarizing.Print(summary);
  if (comparison) {
    summarizing.out() << "\n";
    summarizing.Print(*comparison);
  }
  summarizing.Save(summary, comparison);
  return comparison && comparison->gate ? Summarizing::ExitStatusOf(*comparison->gate) : 0;
}

}  // namespace

Command AddSummary(CLI::App& app) {
  CLI::App* parser =
      app.add_subcommand("summary", "Show what is slow in a trace, and whether it got slower");
  auto traces = std::make_shared<SummaryTraces>();
  parser->add_option("TRACE", traces->now, "Raw packets or JSON Lines; - is standard input")
      ->required();
  parser
      ->add_option("--baseline", traces->baseline,
                   "Show what changed since this trace; repeat it for several")
      ->type_name("TRACE")
      ->allow_extra_args(false);
  auto summarizing = std::make_shared<Summarizing>(*parser);
  parser->get_option("--max-slowdown")->needs("--baseline");
  parser->footer(
      "Exit status: 0 done and within the limit, 1 slower than the limit,\n"
      "2 bad input, a trace has lost data, or the traces can't tell: then try pipecheck compare.");
  return {parser,
          [=](const Invocation& /*invocation*/) { return RunSummary(*traces, *summarizing); }};
}

}  // namespace pipecheck::cli
