#include "cli/command.h"

namespace pipecheck::cli {

std::vector<Command> AddCommands(CLI::App& app) {
  return {
      AddTarget(app), AddHost(app),    AddDecoder(app), AddLint(app),   AddDump(app),
      AddEncode(app), AddSummary(app), AddExport(app),  AddRecord(app), AddProxy(app),
      AddReplay(app), AddFuzz(app),    AddReport(app),  AddVerify(app), AddRules(app),
  };
}

}  // namespace pipecheck::cli
