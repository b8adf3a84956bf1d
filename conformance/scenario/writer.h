// A walk as a scenario, for a person to edit.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "conformance/walk/walk.h"
#include "pipecheck/wire/counter_directory.h"

namespace pipecheck::conformance::scenario {

struct Draft {
  Walk walk{};
  std::string title{};
  std::vector<std::string> comments{};  // They may hold any bytes.
  std::vector<std::string> rules{};
  bool harmful = false;
  std::optional<CounterDirectory> directory{};  // The target's, for names in place of uids.
};

// It has no step that runs a command, whatever the draft holds. Throws std::runtime_error if the
// walk is more than a scenario may be.
std::string WriteScenario(const Draft& draft);

}  // namespace pipecheck::conformance::scenario
