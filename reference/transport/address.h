// Endpoints as the socket calls take them.
#pragma once

#include <sys/socket.h>

#include <system_error>
#include <vector>

#include "pipecheck/transport/clock.h"
#include "pipecheck/transport/endpoint.h"

namespace pipecheck::transport {

struct Address {
  sockaddr_storage storage{};
  socklen_t size = sizeof(sockaddr_storage);

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
  int family() const { return storage.ss_family; }
};

// A TCP host may have several addresses. If there is none, `error` says why.
std::vector<Address> Resolve(const Endpoint& endpoint, std::error_code& error);

// Connects a blocking socket, and says why not if it can't.
std::error_code ConnectBy(int fd, Address& address, TimePoint deadline);

}  // namespace pipecheck::transport
