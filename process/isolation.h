// Arm's socket name is fixed, so programs can use it side by side only in separate networks.
#pragma once

#include <functional>
#include <memory>

#include "pipecheck/transport/endpoint.h"
#include "pipecheck/transport/socket.h"
#include "process/progress.h"

namespace pipecheck::process {

// Moves this process, which must have one thread, into a new network namespace with loopback up.
// Without privileges that takes a user namespace too, in which it keeps its ids. Throws
// std::system_error, after which the process may be half-way there and should only exit.
// Gives whether it took a user namespace.
bool EnterPrivateNetwork();

// Whether a private network gives a program its own copy of this endpoint.
bool CanIsolate(const Endpoint& endpoint);

// A name that no other call, in any process, gives.
Endpoint UniqueEndpoint();

// Keeps other pipecheck runs off `endpoint` while the result lives, here or in a forked child. If
// one has it now, this calls `on_wait` once and waits. The lock is itself an abstract socket name,
// so it spans all users, reaches as far as Arm's name does, and never goes stale.
std::unique_ptr<Listener> LockEndpoint(const Endpoint& endpoint,
                                       const std::function<void()>& on_wait);
// The same, and it tells the user why it waits.
std::unique_ptr<Listener> LockEndpoint(const Endpoint& endpoint, Progress& progress);

}  // namespace pipecheck::process
