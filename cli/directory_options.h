// --expect-directory and --write-directory, which add a case to `pipecheck target`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/outputs.h"
#include "conformance/directory/counter_list.h"
#include "conformance/runner/plan.h"

namespace pipecheck::cli {

class DirectoryOptions {
 public:
  void AddTo(CLI::App& parser);
  void AddFilesTo(Outputs& outputs) const;

  // Adds the case and its rule, whatever the filters. Throws if a file can't be used.
  void Extend(std::vector<conformance::Case>& cases, std::vector<const conformance::Rule*>& rules,
              conformance::Selection& selection, const Outputs& outputs) const;
  // A list that was given may not go unchecked.
  void Extend(reports::Policy& policy) const;

  std::vector<std::string> RepeatArguments(const conformance::Case& test_case) const;

  // The list that --expect-directory names.
  std::optional<conformance::CounterList> Expected() const;

 private:
  std::optional<std::string> expect_;
  std::optional<std::string> write_;
};

}  // namespace pipecheck::cli
