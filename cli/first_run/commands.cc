#include "cli/command.h"

namespace pipecheck::cli {

std::vector<Command> AddCommands(CLI::App& app) { return {AddTarget(app), AddRules(app)}; }

}  // namespace pipecheck::cli
