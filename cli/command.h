// A command adds itself and its options to the parser, and says how to run it.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace pipecheck::cli {

struct Invocation {
  std::vector<std::string> arguments{};  // All of them, with pipecheck's own name first.
  std::vector<std::string> program{};    // What follows "--".
};

struct Command {
  CLI::App* parser = nullptr;
  // Returns the exit code. An exception is shown as an error, with exit code 2.
  std::function<int(const Invocation&)> run{};
  bool runs_program = false;                    // It ends with "-- COMMAND...".
  bool program_optional = false;                // It may also run without one.
  std::vector<std::string> no_program_flags{};  // With one of these it needs none.
};

// One for each file of this folder. main.cc lists them.
Command AddCompare(CLI::App& app);
Command AddDecoder(CLI::App& app);
Command AddDump(CLI::App& app);
Command AddEncode(CLI::App& app);
Command AddExport(CLI::App& app);
Command AddFuzz(CLI::App& app);
Command AddHost(CLI::App& app);
Command AddLint(CLI::App& app);
Command AddProxy(CLI::App& app);
Command AddRecord(CLI::App& app);
Command AddReplay(CLI::App& app);
Command AddReport(CLI::App& app);
Command AddRules(CLI::App& app);
Command AddScenario(CLI::App& app);
Command AddSummary(CLI::App& app);
Command AddTarget(CLI::App& app);
Command AddVerify(CLI::App& app);

}  // namespace pipecheck::cli
