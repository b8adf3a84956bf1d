#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <iostream>
#include <iterator>
#include <memory>
#include <random>
#include <sstream>
#include <stdexcept>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/command.h"
#include "cli/recording.h"
#include "cli/run_recorder.h"
#include "cli/summarizing.h"
#include "process/process.h"
#include "process/progress.h"
#include "recording/compare/turns.h"
#include "recording/compare/wording.h"
#include "reports/wording.h"

namespace pipecheck::cli {
namespace {

struct TurnOptions {
  std::string baseline;
  std::string folder;
  double time_limit = 110;
  std::vector<std::string> of_record;
};

void AddOptionsOfRecord(CLI::App& parser, std::vector<std::string>& words) {
  struct Passed {
    const char* name;
    const char* type;
    const char* help;
  };
  for (const Passed& option : std::to_array<Passed>(
           {{"--duration", "SECONDS", "End each run this long after it connects"},
            {"--startup-timeout", "SECONDS", "Wait this long for a run to connect (default: 10)"},
            {"--timeout-scale", "X", "Multiply every timeout, for a slow machine"},
            {"--endpoint", "WHERE",
             "@NAME, a socket path or tcp:HOST:PORT (default: @gatord_namespace)"}})) {
    const auto pass = [&words, option](const std::string& value) {
      words.insert(words.end(), {option.name, value});
    };
    parser.add_option_function<std::string>(option.name, pass, option.help)->type_name(option.type);
  }
  parser.add_flag_callback(
      "--no-preload", [&] { words.emplace_back("--no-preload"); },
      "Don't load the preload library, which profiles and protects Arm NN");
}

struct Contenders {
  std::vector<std::string> baseline;
  std::vector<std::string> now;
};

// On a busy machine, a program that a shell starts is scheduled differently, and measurably slower.
// So either both get a shell, or neither does.
Contenders StartedAlike(const std::string& baseline, std::vector<std::string> program) {
  process::DemandStartable(program.front());
  std::istringstream text(baseline);
  const std::vector<std::string> words(std::istream_iterator<std::string>{text}, {});
  if (words.empty())
    throw std::runtime_error("--baseline is empty. Give the old program's command, in quotes");
  if (baseline.find_first_of("|&;<>()$`\\\"'*?[#~!{\n") == std::string::npos) {
    try {
      process::DemandStartable(words.front());
      return {words, program};
    } catch (const std::runtime_error&) {
      // It may set a variable, or be built into the shell.
    }
  }
  program.insert(program.begin(), {"/bin/sh", "-c", R"("$@")", "sh"});
  return {{"/bin/sh", "-c", baseline}, program};
}

// With the network that has slowed down most.
std::string ProgressOf(std::size_t pairs, const recording::Comparison& comparison, double seconds,
                       double limit) {
  const recording::Change* worst = nullptr;
  for (const recording::NetworkChange& network : comparison.networks) {
    const recording::Change& change = network.inferences;
    if (change.percent && (worst == nullptr || change.percent > worst->percent)) worst = &change;
  }
  return fmt::format("{} of runs, {:.0f} of {:g} s{}", reports::Counted(pairs, "pair"), seconds,
                     limit, worst ? fmt::format(": {} {}", worst->name, PercentOf(*worst)) : "");
}

recording::TurnsResult TakeTurns(const TurnOptions& options, const Summarizing& summarizing,
                                 const Contenders& commands, RunRecorder& recorder) {
  const TimePoint began = SystemClock().Now();
  process::Progress progress;
  progress.Status("The first pair of runs");
  std::array<std::size_t, 2> runs{};
  const auto record = [&](recording::Contender contender) -> std::optional<recording::Summary> {
    const bool is_new = contender == recording::Contender::kNew;
    const auto traces = recorder.Record(
        fmt::format("{}-{:04}", is_new ? "new" : "old", ++runs.at(is_new ? 1 : 0)),
        is_new ? "The new program" : "The baseline", is_new ? commands.now : commands.baseline);
    return traces ? std::optional(summarizing.Read(*traces)) : std::nullopt;
  };
  const auto show = [&](std::size_t pairs, const recording::Comparison& comparison) {
    const std::chrono::duration<double> taken = SystemClock().Now() - began;
    const std::string line = ProgressOf(pairs, comparison, taken.count(), options.time_limit);
    progress.Status(line);
    if (std::has_single_bit(pairs)) progress.Log(line);
  };
  return recording::CompareInTurn({record, show, std::random_device()()},
                                  summarizing.max_slowdown());
}

int RunCompare(const TurnOptions& options, Summarizing& summarizing, const Invocation& invocation) {
  const Duration time_limit = SecondsOf("--time-limit", options.time_limit);
  const Contenders commands = StartedAlike(options.baseline, invocation.program);
  std::vector<std::string> inputs = invocation.program;
  inputs.insert(inputs.end(), commands.baseline.begin(), commands.baseline.end());
  std::erase(inputs, "-");
  summarizing.Open(inputs);

  RunRecorder recorder(options.of_record, options.folder, time_limit);
  const auto [comparison, last, pairs, clear] = TakeTurns(options, summarizing, commands, recorder);
  const std::string ended =
      recorder.interrupted()
          ? "The runs were interrupted"
          : fmt::format("The --time-limit of {:g} s was reached", options.time_limit);
  if (pairs == 0) {
    throw std::runtime_error(
        ended + " before both programs had ended once. If they run for ever, give --duration");
  }
  for (const std::string& note : last.notes) summarizing.out() << "NOTE  " << note << "\n";
  if (!clear) summarizing.out() << "NOTE  " << ended << ".\n";
  summarizing.Print(comparison);
  summarizing.Save(last, comparison);
  if (comparison.gate) return Summarizing::ExitStatusOf(*comparison.gate);
  const auto has_range = [](const recording::NetworkChange& each) {
    return each.inferences.range.has_value();
  };
  return std::ranges::any_of(comparison.networks, has_range) ? 0 : 2;
}

}  // namespace

Command AddCompare(CLI::App& app) {
  CLI::App* parser = app.add_subcommand(
      "compare", "Run two programs in turn, and tell whether the new one is slower");
  auto options = std::make_shared<TurnOptions>();
  parser->add_option("--baseline", options->baseline, "The old program, as one word for the shell")
      ->type_name("'COMMAND'")
      ->required();
  parser->add_option("--time-limit", options->time_limit, "Give up after this long (default: 110)")
      ->type_name("SECONDS");
  parser->add_option("-o,--output", options->folder, "Keep the recordings in this new folder")
      ->type_name("DIR");
  auto summarizing = std::make_shared<Summarizing>(*parser);
  AddOptionsOfRecord(*parser, options->of_record);
  parser->footer(
      "Exit status: 0 compared and within the limit, 1 slower than the limit,\n"
      "2 it can't tell, or a run failed.");
  return {.parser = parser,
          .run =
              [=](const Invocation& invocation) {
                return RunCompare(*options, *summarizing, invocation);
              },
          .runs_program = true};
}

}  // namespace pipecheck::cli
