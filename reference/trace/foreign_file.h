// Recognises the files that people take for traces.
#pragma once

#include <string_view>

namespace pipecheck::trace {

// From a file's first few KiB: what it is, and what to do instead. Empty if it is not recognised.
std::string_view DescribeForeignFile(std::string_view start);

}  // namespace pipecheck::trace
