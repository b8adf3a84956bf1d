// Fuzzes a program through its socket: runs sessions, and shrinks each distinct failure.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "conformance/runner/launcher.h"
#include "fuzz/blackbox/generator.h"
#include "reports/verdict/outcome.h"

namespace pipecheck::blackbox {

struct FuzzOptions {
  std::uint64_t seed = 1;
  Duration length = std::chrono::seconds(60);  // No session starts later.
  std::uint64_t sessions = UINT64_MAX;         // After the plain handshake.
  RuleSet known{};
  // Gets each shrunk failure as soon as it is known, and gives the command that repeats it.
  std::function<std::string(const std::string& rule, const trace::Conversation& script)> save{};
};

// The first outcome, "fuzz", has what was exercised and measured. Each other one has one broken
// rule. A rule that is known or has been found is set aside: nothing provokes it any more, so the
// fuzzer gets past it. Throws Interrupted.
std::vector<reports::Outcome> Fuzz(const conformance::Launcher& launcher,
                                   const process::RunOptions& run, const FuzzOptions& options,
                                   process::Progress& progress);

}  // namespace pipecheck::blackbox
