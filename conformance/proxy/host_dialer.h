// Reaches a host on the machine's network from inside a private one. Create it before this process
// moves there.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "conformance/proxy/socket_maker.h"
#include "pipecheck/transport/socket.h"
#include "reference/transport/address.h"
#include "reference/transport/peer_user.h"

namespace pipecheck::conformance {

class HostDialer {
 public:
  // Throws std::system_error.
  HostDialer(const Endpoint& endpoint, transport::PeerUser allowed);

  // Makes one attempt. Null if the host did not take it, or was refused.
  std::unique_ptr<Connection> Dial(Duration timeout);

  const Endpoint& endpoint() const { return endpoint_; }
  // The user of the last host that was refused.
  std::optional<std::uint32_t> refused_user() const { return refused_user_; }

 private:
  Endpoint endpoint_;
  transport::PeerUser allowed_;
  std::optional<std::uint32_t> refused_user_;
  std::vector<transport::Address> addresses_;
  SocketMaker sockets_;
};

}  // namespace pipecheck::conformance
