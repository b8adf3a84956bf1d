#include <algorithm>
#include <charconv>
#include <iostream>
#include <memory>
#include <set>
#include <stdexcept>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/command.h"
#include "cli/outputs.h"
#include "cli/recording.h"
#include "process/armnn_preload.h"
#include "recording/record/recorder.h"
#include "recording/summary/summarize.h"
#include "recording/summary/terminal.h"
#include "reference/trace/text.h"
#include "reports/verdict/verdict.h"

namespace pipecheck::cli {
namespace {

// The globs of --counter, and what they have met.
class CounterChoice {
 public:
  explicit CounterChoice(const std::vector<std::string>& globs)
      : globs_(globs), unmatched_(globs.begin(), globs.end()) {}

  bool Wants(const CounterInfo& counter) {
    const std::string name = counter.category->name + "/" + counter.record->name;
    if (offered_.size() < kMostListed) offered_.insert(trace::Printable(name));
    bool wanted = false;
    for (const std::string& glob : globs_) {
      if (!reports::MatchesGlob(glob, counter.record->name) && !reports::MatchesGlob(glob, name))
        continue;
      unmatched_.erase(glob);
      wanted = true;
    }
    return wanted;
  }

  // For the end, since a later target or directory may still bring the counter.
  void DemandMatches() const {
    if (unmatched_.empty()) return;
    throw std::runtime_error(fmt::format(
        "--counter {} matches no counter. {}{}{}", fmt::join(unmatched_, " and --counter "),
        offered_.empty() ? "The target has none" : "The target has: ", fmt::join(offered_, ", "),
        offered_.size() == kMostListed ? " and perhaps more" : ""));
  }

 private:
  static constexpr std::size_t kMostListed = 40;

  std::vector<std::string> globs_;
  std::set<std::string> unmatched_;
  std::set<std::string> offered_;
};

struct RecordOptions {
  CaptureSettings capture{};
  std::vector<std::string> counters{};
  bool no_preload = false;
  bool quiet = false;
};

std::uint64_t ObjectIdOf(const std::string& text) {
  const bool hex = text.starts_with("0x");
  const char* const end = text.data() + text.size();
  std::uint64_t id = 0;
  const auto [stop, error] = std::from_chars(text.data() + (hex ? 2 : 0), end, id, hex ? 16 : 10);
  if (error == std::errc{} && stop == end) return id;
  throw std::runtime_error("--job " + text +
                           ": give an object id of 64 bits, such as 4096 or 0x1000");
}

void AddRecordOptions(CLI::App& parser, RecordOptions& options) {
  CaptureSettings& capture = options.capture;
  parser.get_option("--preload-armnn")
      ->description("Fail if the preload library for Arm NN is missing");
  parser
      .add_flag("--no-preload", options.no_preload,
                "Don't load the preload library, which profiles and protects Arm NN")
      ->excludes("--preload-armnn");
  parser
      .add_option("--counter", options.counters,
                  "Capture only counters with such a NAME or CATEGORY/NAME")
      ->type_name("GLOB")
      ->allow_extra_args(false);
  parser
      .add_option_function<std::uint32_t>(
          "--period-us", [&](std::uint32_t us) { capture.period = std::chrono::microseconds(us); },
          "The capture period (default: 10000)")
      ->type_name("N");
  parser
      .add_flag_callback(
          "--no-counters", [&] { capture.counters = false; }, "Capture no counters")
      ->excludes("--counter");
  parser
      .add_option_function<std::string>(
          "--job", [&](const std::string& id) { capture.job = ObjectIdOf(id); },
          "Sample the counters before and after each run of this job, not periodically")
      ->type_name("OBJECT_ID")
      ->excludes("--no-counters", "--period-us");
  parser.add_flag("-q,--quiet", options.quiet, "At the end, print only what went wrong");
  parser.add_flag_callback(
      "--no-timeline", [&] { capture.timeline = false; }, "Switch the timeline off");
}

struct RecordedTraces {
  std::vector<std::string> incomplete{};  // Those that have lost something.
  bool has_job_samples = false;
};

// Prints the summaries of the first.
RecordedTraces Summarize(std::span<const std::filesystem::path> traces, bool quiet) {
  constexpr std::size_t kMostShown = 20;
  RecordedTraces found;
  for (std::size_t i = 0; i < traces.size(); ++i) {
    const recording::Summary summary = recording::Summarize(traces[i]);
    if (!summary.whole) found.incomplete.push_back(trace::Printable(traces[i].string()));
    for (const recording::SessionSummary& session : summary.sessions)
      found.has_job_samples |=
          std::ranges::any_of(session.counters, &recording::CounterSummary::per_job);
    if (quiet || i >= kMostShown) continue;
    if (i > 0) std::cout << "\n";
    Print(summary, std::cout);
  }
  if (!quiet && traces.size() > kMostShown) {
    std::cout << fmt::format(
        "These are the first {} of {} targets. For all, give their files to pipecheck summary.\n",
        kMostShown, traces.size());
  }
  return found;
}

std::string SayIncomplete(std::span<const std::string> traces) {
  constexpr std::size_t kMostNamed = 5;
  const auto named = traces.first(std::min(traces.size(), kMostNamed));
  return fmt::format(
      "The recording is incomplete: data is missing from {}{}.", fmt::join(named, ", "),
      named.size() < traces.size() ? fmt::format(" and {} more", traces.size() - named.size())
                                   : "");
}

std::string ExplainUnguardedArmnn(const process::RunOptions& options, bool no_preload) {
  std::string text =
      "Without the preload library, Arm NN drops packets, aborts when its 15 buffers are full, and "
      "dies if its host hangs up. ";
  if (no_preload) return text + "Leave out --no-preload.";
  if (options.preload_armnn)
    return text + "The library can't reach a static Arm NN, nor a program behind sudo or the like.";
  try {
    return text + "Start the program with LD_PRELOAD=" + process::FindPreloadLibrary();
  } catch (const process::NoVerdict&) {
    return text +
           "This pipecheck has none that it can load. Build it where Arm NN's headers are "
           "installed.";
  }
}

int RecordTo(const Recording& recording, const RecordOptions& wanted,
             const Invocation& invocation) {
  CaptureSettings capture = wanted.capture;
  capture.Validate();
  CounterChoice choice(wanted.counters);
  if (!wanted.counters.empty())
    capture.wanted = [&choice](const CounterInfo& counter) { return choice.Wants(counter); };
  process::RunOptions options = recording.Options(invocation);
  if (!wanted.no_preload && !options.command.empty() && process::CanPreloadInto(options.command[0]))
    options.preload_armnn = true;
  Outputs outputs;
  for (const std::string& word : invocation.program) outputs.AddInput(word == "-" ? "" : word);
  for (const std::string& path : recording::RecordingFiles::FirstPaths(recording.files()))
    outputs.Add("--output", path, FileKind::kTrace);
  outputs.Open();
  recording::RecordingFiles files(recording.files());
  process::Progress progress;
  recording::SourceOptions source_options = recording.Source(options);
  source_options.relays = true;
  recording::TargetSource source(options, source_options, progress);
  recording::RecordResult result = RecordTargets(source, files, capture, recording.duration());
  const auto [incomplete, has_job_samples] = Summarize(result.traces, wanted.quiet);
  if (!incomplete.empty()) result.faults.push_back(SayIncomplete(incomplete));
  // Without a program, nothing tells whether the library was there until something goes wrong.
  const bool unexpected = source.has_program() && !wanted.no_preload;
  if (result.unguarded_armnn && (unexpected || !result.faults.empty()))
    result.notes.push_back(trace::Printable(ExplainUnguardedArmnn(options, wanted.no_preload)));
  for (const std::string& fault : result.faults) std::cout << fault << "\n";
  for (const std::string& note : result.notes) std::cout << "NOTE  " << note << "\n";
  if (const std::string names = files.Describe(); !names.empty() && !wanted.quiet)
    std::cout << fmt::format("Recorded {:.1f} s in {}\n", result.seconds, trace::Printable(names));
  std::cout << std::flush;
  if (!files.error().empty()) throw std::runtime_error(files.error());
  if (files.Describe().empty()) throw std::runtime_error("Nothing was recorded.");
  choice.DemandMatches();
  if (capture.job && !has_job_samples) {
    throw std::runtime_error(
        fmt::format("--job {}: no sample came. The target ran no job with that object id, or has "
                    "no per-job counters, as Arm NN has none",
                    *capture.job));
  }
  return result.faults.empty() ? 0 : 1;
}

}  // namespace

Command AddRecord(CLI::App& app) {
  CLI::App* parser =
      app.add_subcommand("record", "Profile a target into files; pipecheck is the host");
  auto recording = std::make_shared<Recording>(*parser);
  parser->get_option("--output")->required();
  auto options = std::make_shared<RecordOptions>();
  AddRecordOptions(*parser, *options);
  parser->footer(
      "Without a COMMAND it waits for a target that someone else starts.\n"
      "Exit status: 0 recorded whole, 1 data was lost or the program failed,\n"
      "2 bad usage, nothing was recorded, or a file could not be written.");
  return {
      .parser = parser,
      .run =
          [=](const Invocation& invocation) { return RecordTo(*recording, *options, invocation); },
      .runs_program = true,
      .program_optional = true};
}

}  // namespace pipecheck::cli
