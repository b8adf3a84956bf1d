// Standard output, shared by all sessions.
#pragma once

#include <string_view>

namespace pipecheck::host_program {

// Whole and at once, from any thread.
void PrintLine(std::string_view line);

}  // namespace pipecheck::host_program
