// Creates sockets on the network that this process is on now, also after it has moved to another.
//
// A socket belongs for life to the network in which it was created. So a small child process stays
// behind, and creates each socket on request.
#pragma once

#include <sys/types.h>

#include <cstdint>

#include "reference/transport/descriptor.h"

namespace pipecheck::conformance {

class SocketMaker {
 public:
  // This process must have one thread. Throws std::system_error.
  SocketMaker();
  ~SocketMaker();
  SocketMaker(const SocketMaker&) = delete;
  SocketMaker& operator=(const SocketMaker&) = delete;

  // A blocking stream socket. None if it can't be made.
  transport::Descriptor Make(int family) const;
  // The user at the other end of a Unix socket, as the child sees it. A user namespace would show
  // all others, root too, as nobody.
  std::uint32_t PeerUidOf(const transport::Descriptor& socket) const;

 private:
  transport::Descriptor line_;
  pid_t child_ = 0;
};

}  // namespace pipecheck::conformance
