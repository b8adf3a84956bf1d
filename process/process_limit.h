// The machine's limits on processes, in which each thread counts as one.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace pipecheck::process {

struct ProcessLimit {
  std::int64_t room = 0;  // How many more may be started.
  std::string name{};     // "ulimit -u is 40"
};

// The tightest that applies to this process, if any does.
std::optional<ProcessLimit> FindProcessLimit();

// For an error from fork: a sentence, after a space, that names the limit. Empty for other errors.
std::string ProcessLimitHint(int error);

}  // namespace pipecheck::process
