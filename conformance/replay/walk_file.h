// A walk as JSON Lines. docs/walks.md describes the format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "conformance/walk/walk.h"

namespace pipecheck::conformance {

// Without their ends.
std::vector<std::string> WalkToLines(const Walk& walk);

// Whether the first line of `text` says that it is a walk.
bool IsWalk(std::string_view text);
// Throws std::runtime_error, with the line and the cause.
Walk ReadWalk(std::string_view text);

}  // namespace pipecheck::conformance
