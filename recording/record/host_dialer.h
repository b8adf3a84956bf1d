// Reaches a host on the machine's network from inside a private one. Create it before this process
// moves there.
#pragma once

#include <memory>
#include <vector>

#include "pipecheck/transport/socket.h"
#include "recording/record/socket_maker.h"
#include "reference/transport/address.h"

namespace pipecheck::conformance {

class HostDialer {
 public:
  // Throws std::system_error.
  explicit HostDialer(const Endpoint& endpoint);

  // Makes one attempt. Null if the host did not take it.
  std::unique_ptr<Connection> Dial(Duration timeout);

  const Endpoint& endpoint() const { return endpoint_; }

 private:
  Endpoint endpoint_;
  std::vector<transport::Address> addresses_;
  SocketMaker sockets_;
};

}  // namespace pipecheck::conformance
