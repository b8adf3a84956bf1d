#include <iostream>
#include <memory>
#include <stdexcept>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/command.h"
#include "cli/files.h"
#include "cli/outputs.h"
#include "cli/trace_input.h"
#include "recording/export/exporter.h"
#include "recording/export/writers.h"
#include "reports/wording.h"

namespace pipecheck::cli {
namespace {

int Export(const TraceInput& input, const std::string& output, const std::string& format) {
  Outputs outputs;
  outputs.AddInput(input.path());
  outputs.Add("-o", output, Outputs::Kind::kData);
  outputs.Open();
  const bool csv =
      format.empty() ? CLI::detail::to_lower(output).ends_with(".csv") : format == "csv";
  reports::ExportTotals totals;
  outputs.Write(output, [&](std::ostream& out) {
    const auto writer = csv ? reports::MakeCsvWriter(out) : reports::MakeTraceEventWriter(out);
    reports::Exporter exporter(*writer);
    input.Read([&](const trace::Piece& piece) {
      exporter.Feed(piece);
      if (!out) throw std::system_error(errno, std::generic_category(), "cannot write its export");
    });
    totals = exporter.Finish();
    if (totals.packets == 0) {
      throw std::runtime_error(InputName(input.path()) + ": it has no whole packet from a target");
    }
  });
  for (const std::string& caveat : totals.Caveats()) std::cerr << "NOTE  " << caveat << "\n";
  const std::string samples = reports::Counted(totals.samples, "counter sample");
  std::cerr << (csv ? fmt::format("Exported {}.\n", samples)
                    : fmt::format("Exported {}, {} and {}. Open the file in ui.perfetto.dev.\n",
                                  reports::Counted(totals.slices, "slice"),
                                  reports::Counted(totals.events, "single event"), samples));
  return 0;
}

}  // namespace

Command AddExport(CLI::App& app) {
  CLI::App* parser =
      app.add_subcommand("export", "Turn a trace into a timeline for Perfetto, or CSV");
  auto input = std::make_shared<TraceInput>(*parser);
  auto output = std::make_shared<std::string>();
  auto format = std::make_shared<std::string>();
  parser->add_option("-o,--output", *output, "The file to write; - is standard output")
      ->type_name("FILE")
      ->required();
  parser->add_option("--format", *format, "By default csv for a FILE.csv, and otherwise json")
      ->check(CLI::IsMember({"json", "csv"}));
  return {parser,
          [=](const Invocation& /*invocation*/) { return Export(*input, *output, *format); }};
}

}  // namespace pipecheck::cli
