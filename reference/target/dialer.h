// How a profiler gets its connections.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <stdexcept>

#include "pipecheck/target/options.h"

namespace pipecheck::target {

using Dialer = std::function<std::unique_ptr<Connection>()>;

// The host runs as a user that the options don't allow.
class RefusedHost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Each attempt is a connection that the refused host has to deal with.
inline constexpr Duration kPauseAfterRefusal = std::chrono::seconds(5);

// The options' own function, or one for their endpoint. The result gives null while no host
// listens, and throws for any other failure. Throws std::invalid_argument for a bad endpoint or
// user.
Dialer MakeDialer(const ProfilerOptions& options);

}  // namespace pipecheck::target
