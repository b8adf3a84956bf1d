// The summary of a recording that has just been made.
#pragma once

#include <filesystem>

#include "recording/summary/summary.h"

namespace pipecheck::recording {

// What `pipecheck summary` would find in a target's trace. A file that it can't read gets a note,
// and throws nothing.
Summary Summarize(const std::filesystem::path& trace);

}  // namespace pipecheck::recording
