// Loads the library of recording/preload into a program, and explains why that had no effect.
#pragma once

#include <map>
#include <string>

#include "conformance/runner/process.h"
#include "conformance/runner/run_options.h"

namespace pipecheck::conformance {

// Its path, which is fixed relative to this program's. Throws NoVerdict if it can't be used.
std::string FindPreloadLibrary();

// The variables that load it. None unless the options ask for it.
std::map<std::string, std::string> PreloadEnvironment(const RunOptions& options);

// Why a target that was started like this may never have connected: sentences, each after a space.
std::string SilentTargetHint(const ProcessOptions& process);

}  // namespace pipecheck::conformance
