// pipecheck scenario: from a bug to a test.

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <memory>
#include <stdexcept>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/command.h"
#include "cli/files.h"
#include "cli/outputs.h"
#include "cli/replay_options.h"
#include "cli/running.h"
#include "conformance/replay/drafting.h"
#include "conformance/runner/launcher.h"
#include "conformance/scenario/schema.h"

namespace pipecheck::cli {
namespace {

class ScenarioCommand {
 public:
  explicit ScenarioCommand(CLI::App& parser) : input_(parser), running_(parser) {
    parser.remove_option(parser.get_option("--jobs"));
    parser.add_option("-o,--output", output_, "A new file for it (default: standard output)")
        ->type_name("FILE");
    parser.add_flag("--schema", schema_, "Write the JSON Schema of scenarios instead");
    parser.footer(
        "With a COMMAND, pipecheck plays the steps against it, to learn the counters' names and to "
        "shrink a failure.");
  }

  int Run(const Invocation& invocation) {
    if (schema_ == !input_.path().empty()) {
      throw std::runtime_error(
          "Give either a report, trace or walk to write a scenario from, or --schema. To run a "
          "scenario, use `pipecheck target --scenario FILE`.");
    }
    // It may have been edited since it was written.
    if (std::filesystem::is_regular_file(output_) && !schema_)
      throw std::runtime_error(output_ +
                               " exists. Give --output another name, or remove that file.");
    if (output_ != "-") CheckWritable(output_);
    Outputs().Save(output_, schema_ ? conformance::scenario::SchemaText() : Write(invocation));
    return 0;
  }

 private:
  std::string Write(const Invocation& invocation) const {
    const conformance::ReplayInput input = input_.Read();
    std::optional<reports::Outcome> played;
    if (!invocation.program.empty()) played = Play(input, invocation);
    const conformance::scenario::Draft draft = conformance::DraftOf(
        input, InputName(input_.path()), input_.chosen(), played ? &*played : nullptr);
    if (!played) {
      std::cerr
          << (draft.directory || draft.walk.program == Side::kHost
                  ? "To have its steps shrunk, give the program after --.\n"
                  : "To have its steps shrunk and its uids named, give the program after --.\n");
    }
    try {
      return WriteScenario(draft);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(
          fmt::format("{} can't be written as a scenario, but `pipecheck replay` plays it. In {}",
                      InputName(input_.path()), error.what()));
    }
  }

  reports::Outcome Play(const conformance::ReplayInput& input, const Invocation& invocation) const {
    process::RunOptions options = running_.Options(input.walk.program, invocation);
    options.adapter =
        std::ranges::any_of(input.walk.steps, &conformance::Step::Is<conformance::RequestStep>);
    process::Progress progress;
    const conformance::Launcher launcher(options, 1, progress);
    const auto play = [&](process::Subject& subject) {
      return PlayAndShrink(input, input_.chosen(), subject, SystemClock(),
                           {.timeout_scale = options.timeout_scale});
    };
    reports::Outcome outcome = launcher.failure() ? *launcher.failure()
                                                  : conformance::Launcher::OutcomeOf(RunInWorker(
                                                        launcher.MakeJob(play, Duration::max())));
    if (!outcome.error.empty()) throw std::runtime_error(outcome.error);
    return outcome;
  }

  ReplayOptions input_;
  Running running_;
  std::string output_ = "-";
  bool schema_ = false;
};

}  // namespace

Command AddScenario(CLI::App& app) {
  CLI::App* parser =
      app.add_subcommand("scenario", "Write a scenario from a failed case, a finding or a session");
  auto command = std::make_shared<ScenarioCommand>(*parser);
  return {.parser = parser,
          .run = [command](const Invocation& invocation) { return command->Run(invocation); },
          .runs_program = true,
          .program_optional = true};
}

}  // namespace pipecheck::cli
