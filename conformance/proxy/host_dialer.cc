#include "conformance/proxy/host_dialer.h"

#include <system_error>
#include <utility>

#include "reference/transport/stream_socket.h"

namespace pipecheck::conformance {

HostDialer::HostDialer(const Endpoint& endpoint, transport::PeerUser allowed)
    : endpoint_(endpoint), allowed_(allowed) {
  std::error_code error;
  addresses_ = transport::Resolve(endpoint, error);
  if (addresses_.empty()) throw std::system_error(error, "can't reach " + endpoint.ToString());
}

std::unique_ptr<Connection> HostDialer::Dial(Duration timeout) {
  for (transport::Address& address : addresses_) {
    transport::Descriptor socket = sockets_.Make(address.family());
    const TimePoint deadline = DeadlineAfter(SystemClock().Now(), timeout);
    if (!socket) continue;
    const std::error_code failure = transport::ConnectBy(socket.get(), address, deadline);
    if (failure) continue;
    if (address.family() == AF_UNIX) {
      const std::uint32_t user = sockets_.PeerUidOf(socket);
      if (!allowed_.Accepts(user)) {
        refused_user_ = user;
        continue;
      }
    }
    return transport::AdoptSocket(std::move(socket), address.family());
  }
  return nullptr;
}

}  // namespace pipecheck::conformance
