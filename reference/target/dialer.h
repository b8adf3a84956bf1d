// How a profiler gets its connections.
#pragma once

#include <functional>
#include <memory>

#include "pipecheck/target/options.h"

namespace pipecheck::target {

using Dialer = std::function<std::unique_ptr<Connection>()>;

// The options' own function, or one for their endpoint. The result gives null while no host
// listens, and throws for any other failure. Throws std::invalid_argument for a bad endpoint.
Dialer MakeDialer(const ProfilerOptions& options);

}  // namespace pipecheck::target
