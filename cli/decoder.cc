#include <algorithm>
#include <iostream>
#include <memory>
#include <stdexcept>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/command.h"
#include "cli/findings_folder.h"
#include "cli/judging.h"
#include "cli/running.h"
#include "conformance/decoder/certify_decoder.h"
#include "conformance/decoder/generated_traces.h"

namespace pipecheck::cli {
namespace {

std::vector<conformance::Golden> InstalledGolden() {
  const auto folder = conformance::FindGoldenFolder();
  if (!folder) {
    throw std::runtime_error(
        "the golden traces are missing. They are installed with pipecheck, in "
        "share/pipecheck/golden");
  }
  std::vector<conformance::Golden> traces = conformance::LoadGolden(*folder);
  std::ranges::move(conformance::GeneratedTraces(), std::back_inserter(traces));
  return traces;
}

// A golden trace has a file already. A folder that can't be written costs only the file.
void SaveGenerated(const FindingsFolder& folder, reports::Report& report) {
  for (reports::Outcome& outcome : report.outcomes) {
    if (!outcome.case_id.starts_with("generated-")) continue;
    for (reports::Finding& finding : outcome.findings) {
      const Bytes& bytes = outcome.conversation.at(finding.place->connection).bytes;
      try {
        const std::string path = folder.Save(finding.rule, ".bin", [&](std::ostream& out) {
          out.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
        });
        finding.context += " It is saved as " + path + ".";
      } catch (const std::runtime_error& error) {
        finding.context += fmt::format(" It could not be saved: {}.", error.what());
      }
    }
  }
}

[[noreturn]] void ListGolden() {
  for (const conformance::Golden& golden : InstalledGolden()) {
    std::cout << fmt::format("{:46}{}\n", golden.id, golden.summary);
  }
  throw CLI::Success();
}

}  // namespace

Command AddDecoder(CLI::App& app) {
  CLI::App* parser = app.add_subcommand("decoder", "Feed the golden traces to a decoder");
  auto options = std::make_shared<conformance::DecoderOptions>();
  auto shard = std::make_shared<std::string>("1/1");
  parser->add_option("--filter", options->selection.filters, "Only these rules or traces")
      ->type_name("GLOB")
      ->allow_extra_args(false);
  parser
      ->add_option("--exclude", options->selection.excludes,
                   "Leave out these rules or traces, after --filter")
      ->type_name("GLOB")
      ->allow_extra_args(false);
  Running::AddLogOption(*parser, options->log_dir);
  parser->add_flag_callback("--list", ListGolden, "List the traces");
  parser->add_option("--jobs", options->jobs, "How many traces to decode at once")
      ->check(CLI::Range(1, 1024));
  parser->add_option("--shard", *shard, "Only the Ith of N parts")->type_name("I/N");
  parser->add_option("--timeout-scale", options->timeout_scale, "Multiplies the 10 s for a trace")
      ->check(CLI::Range(0.01, 1000.0));
  auto folder = std::make_shared<FindingsFolder>();
  parser->add_option("-o,--output", folder->path, "Where generated traces that fail are saved")
      ->type_name("FOLDER");
  auto judging = std::make_shared<Judging>(*parser);
  const auto run = [=](const Invocation& invocation) {
    options->command = invocation.program;
    reports::Report report = judging->Begin(invocation);
    options->selection.shard = conformance::ParseShard(*shard);
    if (!options->log_dir.empty()) OpenFolder(options->log_dir);
    CertifyDecoder(InstalledGolden(), *options, report,
                   [&] { judging->BeforeRunning(invocation); });
    SaveGenerated(*folder, report);
    return judging->Finish(std::move(report));
  };
  return {parser, run, /*runs_program=*/true};
}

}  // namespace pipecheck::cli
