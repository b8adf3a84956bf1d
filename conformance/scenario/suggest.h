// The nearest right word for a wrong one.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pipecheck::conformance::scenario {

// " Did you mean "select"?", or if none is near a sentence that lists them. Empty without words.
std::string Suggest(std::string_view wrong, const std::vector<std::string>& words);

}  // namespace pipecheck::conformance::scenario
