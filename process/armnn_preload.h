// Loads the library of recording/preload into a program, and explains why that had no effect.
#pragma once

#include <map>
#include <string>

#include "process/process.h"
#include "process/run_options.h"

namespace pipecheck::process {

// Its path, which is fixed relative to this program's. Throws NoVerdict if it can't be used.
std::string FindPreloadLibrary();

// Whether it is there, and does no harm to this program. An emulator's guest would complain of it.
bool CanPreloadInto(const std::string& program);
// Why it would not be loaded into this program, if that can be told: "x is statically linked".
std::string PreloadObstacle(const std::string& program);

// With this set, it leaves Arm NN's connection as it is. recording/preload/hooks.cc reads it.
inline constexpr const char* kNoRelayVariable = "PIPECHECK_PRELOAD_NO_RELAY";

// The variables that load it, with kNoRelayVariable. None unless the options ask for it.
std::map<std::string, std::string> PreloadEnvironment(const RunOptions& options);

// Why a target that was started like this may never have connected: sentences, each after a space.
std::string SilentTargetHint(const ProcessOptions& process);

}  // namespace pipecheck::process
