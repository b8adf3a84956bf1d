#include <algorithm>
#include <iostream>
#include <memory>
#include <stdexcept>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/command.h"
#include "cli/outputs.h"
#include "cli/recording.h"
#include "recording/record/recorder.h"
#include "recording/summary/summarize.h"
#include "reference/trace/text.h"
#include "reports/verdict.h"

namespace pipecheck::cli {
namespace {

void AddCaptureOptions(CLI::App& parser, CaptureSettings& capture) {
  const auto choose = [&](const std::vector<std::string>& globs) {
    capture.wanted = [globs](const CounterInfo& counter) {
      return std::ranges::any_of(globs, [&](const std::string& glob) {
        return reports::MatchesGlob(glob, counter.record->name) ||
               reports::MatchesGlob(glob, counter.category->name + "/" + counter.record->name);
      });
    };
  };
  parser
      .add_option_function<std::vector<std::string>>(
          "--counter", choose, "Capture only counters with such a NAME or CATEGORY/NAME")
      ->type_name("GLOB")
      ->allow_extra_args(false);
  parser
      .add_option_function<std::uint32_t>(
          "--period-us", [&](std::uint32_t us) { capture.period = std::chrono::microseconds(us); },
          "The capture period (default: 10000)")
      ->type_name("N");
  parser.add_flag_callback(
      "--no-counters", [&] { capture.counters = false; }, "Capture no counters");
  parser.add_flag_callback(
      "--no-timeline", [&] { capture.timeline = false; }, "Switch the timeline off");
}

void SummarizeTheFirst(std::span<const std::filesystem::path> traces) {
  constexpr std::size_t kMostShown = 20;
  recording::PrintSummary(traces.first(std::min(traces.size(), kMostShown)), std::cout);
  if (traces.size() > kMostShown) {
    std::cout << fmt::format(
        "These are the first {} of {} targets. For all, give their files to pipecheck summary.\n",
        kMostShown, traces.size());
  }
}

int RecordTo(const Recording& recording, const CaptureSettings& capture,
             const Invocation& invocation) {
  capture.Validate();
  const conformance::RunOptions options = recording.Options(invocation);
  Outputs outputs;
  for (const std::string& word : invocation.program) outputs.AddInput(word == "-" ? "" : word);
  for (const std::string& path : conformance::RecordingFiles::FirstPaths(recording.files()))
    outputs.Add("--output", path, FileKind::kTrace);
  outputs.Open();
  conformance::RecordingFiles files(recording.files());
  conformance::Progress progress;
  conformance::TargetSource source(options, recording.keeps_listening(), progress);
  const conformance::RecordResult result =
      RecordTargets(source, files, capture, recording.duration());
  SummarizeTheFirst(result.traces);
  for (const std::string& fault : result.faults) std::cout << fault << "\n";
  if (const std::string names = files.Describe(); !names.empty())
    std::cout << fmt::format("Recorded {:.1f} s in {}\n", result.seconds, trace::Printable(names));
  std::cout << std::flush;
  if (!files.error().empty()) throw std::runtime_error(files.error());
  return result.faults.empty() ? 0 : 1;
}

}  // namespace

Command AddRecord(CLI::App& app) {
  CLI::App* parser =
      app.add_subcommand("record", "Profile a target into files; pipecheck is the host");
  auto recording = std::make_shared<Recording>(*parser);
  parser->get_option("--output")->required();
  auto capture = std::make_shared<CaptureSettings>();
  AddCaptureOptions(*parser, *capture);
  parser->footer(
      "Without a COMMAND it waits for a target that someone else starts.\n"
      "Exit status: 0 recorded, 1 the program failed or a target was lost, 2 nothing was recorded "
      "or the recording is incomplete.");
  return {
      .parser = parser,
      .run =
          [=](const Invocation& invocation) { return RecordTo(*recording, *capture, invocation); },
      .runs_program = true,
      .program_optional = true};
}

}  // namespace pipecheck::cli
