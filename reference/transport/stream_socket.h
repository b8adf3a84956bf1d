// A connected stream socket as a Connection.
#pragma once

#include <memory>

#include "pipecheck/transport/socket.h"
#include "reference/transport/descriptor.h"

namespace pipecheck::transport {

std::unique_ptr<SocketConnection> AdoptSocket(Descriptor socket, int family);

}  // namespace pipecheck::transport
