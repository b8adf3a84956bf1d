// A connected stream socket as a Connection.
#pragma once

#include <memory>

#include "pipecheck/transport/socket.h"
#include "reference/transport/descriptor.h"

namespace pipecheck::transport {

// SharedSocket explains `guarded`.
std::unique_ptr<SocketConnection> AdoptSocket(Descriptor socket, int family, bool guarded = false);

// In a child of fork, for a connection that AdoptSocket gave: see SharedSocket::CloseInChild.
void CloseInChild(Connection& connection);
// For the same: lets a full socket take some more, where the system's limit allows.
void GrowSendBuffer(Connection& connection);

}  // namespace pipecheck::transport
