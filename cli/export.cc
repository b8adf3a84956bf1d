#include <iostream>
#include <memory>
#include <stdexcept>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/command.h"
#include "cli/files.h"
#include "cli/outputs.h"
#include "cli/trace_input.h"
#include "recording/export/excerpt.h"
#include "recording/export/writers.h"
#include "reports/wording.h"

namespace pipecheck::cli {
namespace {

// chrome://tracing gives up at about this size, and Perfetto at a few times as much.
constexpr std::uint64_t kBigExport = 256'000'000;

int Export(const TraceInput& input, const std::string& output, const std::string& format,
           recording::Seconds part) {
  if (!(part.from >= 0 && part.to >= part.from))
    throw std::runtime_error("--from must be 0 or more, and --to must not come before it");
  Outputs outputs;
  outputs.AddInput(input.path());
  outputs.Add("-o", output, FileKind::kExport);
  outputs.Open();
  const bool csv =
      format.empty() ? CLI::detail::to_lower(output).ends_with(".csv") : format == "csv";
  recording::ProfileTotals totals;
  std::uint64_t size = 0;
  outputs.Write(output, [&](std::ostream& out) {
    const auto writer =
        csv ? recording::MakeCsvWriter(out) : recording::MakeTraceEventWriter(out, size);
    recording::Excerpt excerpt(*writer, part);
    input.Read([&](const trace::Piece& piece) {
      excerpt.Feed(piece);
      if (!out) throw std::system_error(errno, std::generic_category(), "cannot write its export");
    });
    totals = excerpt.Finish();
    if (totals.packets == 0) {
      throw std::runtime_error(InputName(input.path()) +
                               ": it has no whole packet from a target. If it is the host's side, "
                               "give the target's: PREFIX.target.bin, or Arm NN's outgoing file");
    }
    if (part != recording::Seconds() && totals.slices + totals.events + totals.samples == 0) {
      throw std::runtime_error(fmt::format(
          "{}: it has no {} between --from and --to. They span {:g} s", InputName(input.path()),
          csv ? "samples" : "events or samples", totals.times.seconds()));
    }
  });
  for (const std::string& caveat : totals.Caveats()) std::cerr << "NOTE  " << caveat << "\n";
  for (const auto& [kind, loss] : totals.losses.by_kind())
    std::cerr << "LOST  " << Describe(loss, totals.times.first) << "\n";
  if (size > kBigExport) {
    std::cerr << fmt::format(
        "NOTE  The export has {} MB, and over {} MB may be too big for a viewer. Cut out a part "
        "with --from and --to, in seconds. The trace spans {:g} s.\n",
        size / 1'000'000, kBigExport / 1'000'000, totals.times.seconds());
  }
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
  auto part = std::make_shared<recording::Seconds>();
  parser->add_option("--from", part->from, "Leave out what ends before this time from the start")
      ->type_name("SECONDS");
  parser->add_option("--to", part->to, "Leave out what begins after this time from the start")
      ->type_name("SECONDS");
  return {parser, [=](const Invocation& /*invocation*/) {
            return Export(*input, *output, *format, *part);
          }};
}

}  // namespace pipecheck::cli
