// The summary of a recording that has just been made.
#pragma once

#include <filesystem>
#include <iosfwd>
#include <span>

namespace pipecheck::recording {

// Prints what `pipecheck summary` would. A file that it can't read gets a note, and throws nothing.
// A host's traces are ignored.
void PrintSummary(std::span<const std::filesystem::path> traces, std::ostream& out);

}  // namespace pipecheck::recording
