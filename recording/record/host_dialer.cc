#include "recording/record/host_dialer.h"

#include <sys/socket.h>

#include <system_error>
#include <utility>

#include "reference/transport/stream_socket.h"

namespace pipecheck::conformance {

HostDialer::HostDialer(const Endpoint& endpoint) : endpoint_(endpoint) {
  std::error_code error;
  for (const transport::Address& address : transport::Resolve(endpoint, error)) {
    Route route{address};
    while (route.sockets.size() < kMostConnections) {
      transport::Descriptor fd(socket(address.family(), SOCK_STREAM | SOCK_CLOEXEC, 0));
      if (!fd) break;
      route.sockets.push_back(std::move(fd));
    }
    if (route.sockets.empty()) error = transport::LastError();
    if (!route.sockets.empty()) routes_.push_back(std::move(route));
  }
  if (routes_.empty()) throw std::system_error(error, "can't reach " + endpoint.ToString());
}

std::unique_ptr<Connection> HostDialer::Dial(Duration timeout) {
  for (auto& [address, sockets] : routes_) {
    const TimePoint deadline = DeadlineAfter(SystemClock().Now(), timeout);
    // Linux lets a socket that was refused try again.
    if (sockets.empty() || transport::ConnectBy(sockets.back().get(), address, deadline)) continue;
    auto connection = transport::AdoptSocket(std::move(sockets.back()), address.family());
    sockets.pop_back();
    return connection;
  }
  return nullptr;
}

}  // namespace pipecheck::conformance
