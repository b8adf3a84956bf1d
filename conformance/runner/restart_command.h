// The user's command that replaces an attached program with a fresh one.
#pragma once

#include <functional>
#include <string>

#include "pipecheck/transport/clock.h"
#include "pipecheck/transport/endpoint.h"

namespace pipecheck::conformance {

// Runs `command` with sh, with PIPECHECK_ENDPOINT set, and calls `meanwhile` until it has returned.
// Unlike a Process, what it leaves running stays: that is the service, or adb's server. Gives the
// end of its output. Throws NoVerdict if it fails or takes longer than `timeout`.
std::string RunRestartCommand(const std::string& command, const Endpoint& endpoint,
                              Duration timeout, const std::function<void()>& meanwhile);

}  // namespace pipecheck::conformance
