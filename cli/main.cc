#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <new>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <CLI/CLI.hpp>

#include "cli/command.h"
#include "reference/trace/text.h"

namespace pipecheck::cli {
namespace {

constexpr int kNoVerdictExit = 2;

constexpr const char* kOutOfMemory = "pipecheck: out of memory\n";

// Some destructors allocate, such as that of a JSON document, and can't pass on that they failed.
void ExitIfADestructorLacksMemory() {
  static std::atomic<bool> lacked_memory = false;
  std::set_new_handler([] {
    lacked_memory = true;
    throw std::bad_alloc();
  });
  static const std::terminate_handler kUsual = std::set_terminate([] {
    if (!lacked_memory) kUsual();
    std::fputs(kOutOfMemory, stderr);
    std::quick_exit(kNoVerdictExit);
  });
}

// Only the one of that name, if there is one: building them all takes as long as a small job does.
std::vector<Command> AddCommands(CLI::App& app, std::string_view wanted) {
  using Entry = std::pair<std::string_view, Command (*)(CLI::App&)>;
  const std::vector<Entry> all = {
      {"target", AddTarget},   {"host", AddHost},         {"decoder", AddDecoder},
      {"lint", AddLint},       {"dump", AddDump},         {"encode", AddEncode},
      {"summary", AddSummary}, {"compare", AddCompare},   {"export", AddExport},
      {"record", AddRecord},   {"proxy", AddProxy},       {"replay", AddReplay},
      {"fuzz", AddFuzz},       {"scenario", AddScenario}, {"report", AddReport},
      {"verify", AddVerify},   {"rules", AddRules},
  };
  const bool known = std::ranges::count(all, wanted, &Entry::first) != 0;
  std::vector<Command> commands;
  for (const auto& [name, add] : all) {
    if (!known || name == wanted) commands.push_back(add(app));
  }
  return commands;
}

int Dispatch(Invocation invocation) {
  CLI::App app("The conformance suite of the Arm NN external profiling protocol.", "pipecheck");
  app.set_version_flag("--version", "pipecheck " PIPECHECK_VERSION);
  app.require_subcommand(0, 1);
  app.footer("Exit status: 0 conforms, 1 a rule is broken, 2 no verdict.");

  std::vector<std::string> own(invocation.arguments.begin() + 1, invocation.arguments.end());
  const std::vector<Command> commands = AddCommands(app, own.empty() ? "" : own.front());
  if (own.empty()) {
    std::cerr << app.help();
    return kNoVerdictExit;
  }
  const auto command = std::find_if(commands.begin(), commands.end(), [&](const Command& c) {
    return c.parser->get_name() == own.front();
  });
  std::vector<std::string> misplaced;
  if (command != commands.end() && command->runs_program) {
    command->parser->add_option("COMMAND", misplaced, "The program and its arguments, after --");
    // The parser never sees these, since it would take an argument such as [a,b] for a list.
    const auto dashes = std::find(own.begin(), own.end(), "--");
    if (dashes != own.end()) invocation.program.assign(dashes + 1, own.end());
    own.erase(dashes, own.end());
  }

  const std::string help = command == commands.end() ? "pipecheck" : "pipecheck " + own.front();
  try {
    app.parse(std::vector(own.rbegin(), own.rend()));
    if (command == commands.end()) throw CLI::RequiredError("A command");
    const auto given = [&](const std::string& flag) { return command->parser->count(flag) > 0; };
    const bool needs_program = command->runs_program && !command->program_optional &&
                               std::ranges::none_of(command->no_program_flags, given);
    if ((needs_program && invocation.program.empty()) || !misplaced.empty()) {
      throw CLI::ValidationError("Give the program last, after --: " + help + " -- ./my-program");
    }
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw std::runtime_error(std::string(error.what()) + ". See `" + help + " --help`.");
  }
  return command->run(invocation);
}

}  // namespace
}  // namespace pipecheck::cli

int main(int argc, char** argv) {
  pipecheck::cli::ExitIfADestructorLacksMemory();
  try {
    const int exit_code = pipecheck::cli::Dispatch({.arguments = {argv, argv + argc}});
    if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
    return exit_code;
  } catch (const std::bad_alloc&) {
    std::cerr << pipecheck::cli::kOutOfMemory;
    return pipecheck::cli::kNoVerdictExit;
  } catch (const std::exception& error) {
    std::cerr << "pipecheck: " << pipecheck::trace::Printable(error.what()) << "\n";
    return pipecheck::cli::kNoVerdictExit;
  }
}
