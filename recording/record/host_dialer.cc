#include "recording/record/host_dialer.h"

#include <system_error>
#include <utility>

#include "reference/transport/stream_socket.h"

namespace pipecheck::conformance {

HostDialer::HostDialer(const Endpoint& endpoint) : endpoint_(endpoint) {
  std::error_code error;
  addresses_ = transport::Resolve(endpoint, error);
  if (addresses_.empty()) throw std::system_error(error, "can't reach " + endpoint.ToString());
}

std::unique_ptr<Connection> HostDialer::Dial(Duration timeout) {
  for (transport::Address& address : addresses_) {
    transport::Descriptor socket = sockets_.Make(address.family());
    const TimePoint deadline = DeadlineAfter(SystemClock().Now(), timeout);
    if (socket && !transport::ConnectBy(socket.get(), address, deadline))
      return transport::AdoptSocket(std::move(socket), address.family());
  }
  return nullptr;
}

}  // namespace pipecheck::conformance
