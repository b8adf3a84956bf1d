#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <utility>

#include "pipecheck/transport/socket.h"
#include "reference/transport/address.h"
#include "reference/transport/descriptor.h"
#include "reference/transport/stream_socket.h"

namespace pipecheck {
namespace {

// A datagram socket is refused by a dead socket file, and is of the wrong type for a live one, so
// a live host never sees this probe.
void RemoveIfStale(const std::string& path, transport::Address& address) {
  struct stat file {};
  if (lstat(path.c_str(), &file) != 0 || !S_ISSOCK(file.st_mode)) return;
  const transport::Descriptor probe(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  if (connect(probe.get(), address.get(), address.size) != 0 && errno == ECONNREFUSED) {
    unlink(path.c_str());
  }
}

std::uint16_t BoundPort(int fd) {
  transport::Address bound;
  getsockname(fd, bound.get(), &bound.size);
  return ntohs(bound.family() == AF_INET ? reinterpret_cast<sockaddr_in*>(bound.get())->sin_port
                                         : reinterpret_cast<sockaddr_in6*>(bound.get())->sin6_port);
}

}  // namespace

struct Listener::State {
  State(transport::Descriptor fd, int address_family, Endpoint where)
      : socket(std::move(fd)), family(address_family), endpoint(std::move(where)) {}

  transport::SharedSocket socket;
  int family;
  Endpoint endpoint;
};

Listener::Listener(const Endpoint& endpoint) {
  std::error_code error;
  for (transport::Address& address : transport::Resolve(endpoint, error)) {
    if (endpoint.kind == Endpoint::Kind::kPath) RemoveIfStale(endpoint.name, address);
    transport::Descriptor fd(
        socket(address.family(), SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    const int on = 1;
    if (fd && setsockopt(fd.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(fd.get(), address.get(), address.size) == 0 && listen(fd.get(), SOMAXCONN) == 0) {
      Endpoint bound = endpoint;
      if (endpoint.kind == Endpoint::Kind::kTcp) bound.port = BoundPort(fd.get());
      state_ = std::make_unique<State>(std::move(fd), address.family(), std::move(bound));
      return;
    }
    error = transport::LastError();
    if (error == std::errc::address_in_use) break;
  }
  throw std::system_error(error, "can't listen on " + endpoint.ToString());
}

Listener::~Listener() { Close(); }

std::unique_ptr<SocketConnection> Listener::Accept(Duration timeout) {
  const transport::SharedSocket::Use use(state_->socket);
  const TimePoint deadline = DeadlineAfter(SystemClock().Now(), timeout);
  while (use && transport::AwaitReady(use.fd(), POLLIN, deadline) && IsOpen()) {
    transport::Descriptor fd(accept4(use.fd(), nullptr, nullptr, SOCK_CLOEXEC));
    if (fd) return transport::AdoptSocket(std::move(fd), state_->family);
    // Out of descriptors, say. The connection stays queued, so going straight on would spin.
    const TimePoint now = SystemClock().Now();
    if (now >= deadline) break;
    SystemClock().SleepUntil(std::min(deadline, now + std::chrono::milliseconds(10)));
  }
  return nullptr;
}

void Listener::Close() {
  // The file goes first, while no other listener can have replaced it.
  const transport::SharedSocket::Use use(state_->socket);
  if (state_->socket.Close() && state_->endpoint.kind == Endpoint::Kind::kPath) {
    unlink(state_->endpoint.name.c_str());
  }
}

bool Listener::IsOpen() const { return state_->socket.IsOpen(); }

const Endpoint& Listener::endpoint() const { return state_->endpoint; }

}  // namespace pipecheck
