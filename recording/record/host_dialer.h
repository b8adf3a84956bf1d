// Reaches a host on the machine's network from inside a private one.
//
// A socket belongs for life to the network in which it was created. So the dialer creates its
// sockets, and looks the host up, before this process moves.
#pragma once

#include <memory>
#include <vector>

#include "pipecheck/transport/socket.h"
#include "reference/transport/address.h"
#include "reference/transport/descriptor.h"

namespace pipecheck::conformance {

class HostDialer {
 public:
  static constexpr std::size_t kMostConnections = 64;

  // Throws std::system_error.
  explicit HostDialer(const Endpoint& endpoint);

  // Makes one attempt. Null if nothing listens, or after kMostConnections.
  std::unique_ptr<Connection> Dial(Duration timeout);

  const Endpoint& endpoint() const { return endpoint_; }

 private:
  struct Route {
    transport::Address address;
    std::vector<transport::Descriptor> sockets{};
  };

  Endpoint endpoint_;
  std::vector<Route> routes_;
};

}  // namespace pipecheck::conformance
