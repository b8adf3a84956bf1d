// --scenario, for pipecheck target and pipecheck host.
#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/directory_options.h"
#include "cli/outputs.h"
#include "conformance/runner/plan.h"
#include "conformance/scenario/files.h"

namespace pipecheck::cli {

class ScenarioOptions {
 public:
  void AddTo(CLI::App& parser);
  // Reads the files, and throws for a mistake in one. A list of expected counters is what their
  // names are checked against.
  void Load(Side side, const DirectoryOptions& directory, Outputs& outputs);

  void Extend(std::vector<conformance::Case>& cases,
              std::vector<const conformance::Rule*>& rules) const;
  // Throws if a chosen scenario needs an adapter, and there is none.
  static void RefuseUnavailable(const conformance::Plan& plan);
  void AddHashes(reports::Report& report) const;

 private:
  std::vector<std::string> paths_;
  conformance::scenario::Scenarios scenarios_;
};

}  // namespace pipecheck::cli
