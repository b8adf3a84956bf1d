#include <filesystem>
#include <iostream>
#include <memory>
#include <stdexcept>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/command.h"
#include "cli/outputs.h"
#include "cli/profile_input.h"
#include "recording/export/writers.h"
#include "reports/wording.h"

namespace pipecheck::cli {
namespace {

// chrome://tracing gives up at about this size, and Perfetto at a few times as much.
constexpr std::uint64_t kBigExport = 256'000'000;

struct ExportOptions {
  std::vector<std::string> traces;
  std::string sender;
  std::string output;
  std::string format;
  std::string table;
};

enum class ExportKind : std::uint8_t { kTimeline, kCounters, kExecutions };

ExportKind KindOfExport(const ExportOptions& options) {
  const std::string extension =
      CLI::detail::to_lower(std::filesystem::path(options.output).extension());
  std::string format = options.format;
  if (format.empty() && extension.empty()) format = options.table.empty() ? "json" : "csv";
  if (format.empty()) format = extension.substr(1);
  if (format != "json" && format != "csv") {
    throw std::runtime_error(fmt::format(
        "-o {}: export does not write {} files. End the name with .json or .csv, or give --format",
        options.output, extension));
  }
  if (format == "json" && !options.table.empty())
    throw std::runtime_error("--table writes CSV, not JSON. Give -o a name that ends with .csv");
  if (format == "json") return ExportKind::kTimeline;
  return options.table == "executions" ? ExportKind::kExecutions : ExportKind::kCounters;
}

std::string SayExported(ExportKind kind, const recording::ProfileTotals& totals) {
  if (kind == ExportKind::kExecutions)
    return fmt::format("Exported {}.", reports::Counted(totals.executions, "execution"));
  const std::string samples = reports::Counted(totals.samples, "counter sample");
  if (kind == ExportKind::kCounters) return fmt::format("Exported {}.", samples);
  return fmt::format("Exported {}, {} and {}. Open the file in ui.perfetto.dev.",
                     reports::Counted(totals.slices, "slice"),
                     reports::Counted(totals.events, "single event"), samples);
}

int Export(const ExportOptions& options, const ProfileInput& input) {
  input.Check(options.traces);
  Outputs outputs;
  for (const std::string& path : options.traces) outputs.AddInput(path);
  outputs.Add("-o", options.output, FileKind::kExport);
  outputs.Open();
  const ExportKind kind = KindOfExport(options);
  std::optional<Side> sender;
  if (!options.sender.empty()) sender = options.sender == "host" ? Side::kHost : Side::kTarget;

  ProfileInput::Result result;
  std::uint64_t size = 0;
  outputs.Write(options.output, [&](std::ostream& out) {
    const auto writer = kind == ExportKind::kTimeline   ? recording::MakeTraceEventWriter(out, size)
                        : kind == ExportKind::kCounters ? recording::MakeCsvWriter(out)
                                                        : recording::MakeExecutionWriter(out);
    result = input.Read(options.traces, *writer, sender, [&] {
      if (!out) throw std::system_error(errno, std::generic_category(), "cannot write its export");
    });
  });
  const recording::ProfileTotals& totals = result.totals;
  for (const std::string& note : result.notes) std::cerr << "NOTE  " << note << "\n";
  for (const std::string& caveat : totals.Caveats()) std::cerr << "NOTE  " << caveat << "\n";
  for (const auto& [loss_kind, loss] : totals.losses.by_kind())
    std::cerr << "LOST  " << Describe(loss, totals.times.first) << "\n";
  if (size > kBigExport) {
    std::cerr << fmt::format(
        "NOTE  The export has {} MB, and over {} MB may be too big for a viewer. Cut out a part "
        "with --from and --to, in seconds. The trace spans {:g} s.\n",
        size / 1'000'000, kBigExport / 1'000'000, totals.times.seconds());
  }
  std::cerr << SayExported(kind, totals) << "\n";
  return 0;
}

}  // namespace

Command AddExport(CLI::App& app) {
  CLI::App* parser =
      app.add_subcommand("export", "Turn traces into a timeline for Perfetto, or CSV");
  auto options = std::make_shared<ExportOptions>();
  parser->add_option("TRACE", options->traces, "Raw packets or JSON Lines; - is standard input")
      ->required();
  parser
      ->add_option("--sender", options->sender,
                   "Who wrote a raw trace, if its first packet misleads")
      ->check(CLI::IsMember({"target", "host"}));
  parser->add_option("-o,--output", options->output, "The file to write; - is standard output")
      ->type_name("FILE")
      ->required();
  parser->add_option("--format", options->format, "By default, the file's extension tells")
      ->check(CLI::IsMember({"json", "csv"}));
  parser->add_option("--table", options->table, "What the CSV has a row for (default: counters)")
      ->check(CLI::IsMember({"counters", "executions"}));
  auto input = std::make_shared<ProfileInput>(*parser);
  return {parser, [=](const Invocation& /*invocation*/) { return Export(*options, *input); }};
}

}  // namespace pipecheck::cli
