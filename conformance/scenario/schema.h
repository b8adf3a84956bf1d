// The JSON Schema of scenario files, for editors.
#pragma once

#include <string>

namespace pipecheck::conformance::scenario {

// scenario.schema.json is a copy of it.
std::string SchemaText();

}  // namespace pipecheck::conformance::scenario
