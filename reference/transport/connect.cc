#include <fcntl.h>
#include <sys/socket.h>
#include <sys/time.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <utility>

#include "pipecheck/transport/socket.h"
#include "reference/transport/address.h"
#include "reference/transport/descriptor.h"
#include "reference/transport/stream_socket.h"

namespace pipecheck {
namespace {

// TCP connects a socket to itself when the port that it is given is the idle one that it asks for.
bool IsOwnPeer(int fd, transport::Address& peer) {
  transport::Address own;
  return peer.family() != AF_UNIX && getsockname(fd, own.get(), &own.size) == 0 &&
         own.size == peer.size && std::memcmp(own.get(), peer.get(), own.size) == 0;
}

// A program that closes descriptors gets the lowest numbers back first, and prints to 1 and 2.
transport::Descriptor MoveUp(transport::Descriptor fd) {
  constexpr int kLowest = 48;  // From 64 on, the kernel would have to enlarge the program's table.
  if (fd.get() >= kLowest) return fd;
  transport::Descriptor higher(fcntl(fd.get(), F_DUPFD_CLOEXEC, kLowest));
  return higher ? std::move(higher) : std::move(fd);
}

}  // namespace

// A blocking connect under SO_SNDTIMEO: a Unix socket can't be polled for room in the backlog.
std::error_code transport::ConnectBy(int fd, Address& address, TimePoint deadline) {
  using std::chrono::microseconds;
  for (;;) {
    // A timeout of zero would mean none.
    const auto left = std::clamp<microseconds>(
        std::chrono::duration_cast<microseconds>(deadline - SystemClock().Now()), microseconds(1),
        std::chrono::hours(24 * 365));
    const timeval wait{.tv_sec = static_cast<time_t>(left.count() / std::micro::den),
                       .tv_usec = static_cast<suseconds_t>(left.count() % std::micro::den)};
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &wait, sizeof wait);
    if (connect(fd, address.get(), address.size) == 0 || errno == EISCONN) break;
    if (errno == EAGAIN || errno == EINPROGRESS || errno == EALREADY) {
      return std::make_error_code(std::errc::timed_out);
    }
    if (errno != EINTR) return transport::LastError();
  }
  return IsOwnPeer(fd, address) ? std::make_error_code(std::errc::connection_refused)
                                : std::error_code{};
}

std::unique_ptr<SocketConnection> Connect(const Endpoint& endpoint, Duration timeout,
                                          std::error_code* error) {
  const TimePoint deadline = DeadlineAfter(SystemClock().Now(), timeout);
  std::error_code unwanted;
  std::error_code& why = error != nullptr ? *error : unwanted;
  for (transport::Address& address : transport::Resolve(endpoint, why)) {
    transport::Descriptor fd(socket(address.family(), SOCK_STREAM | SOCK_CLOEXEC, 0));
    why = fd ? transport::ConnectBy(fd.get(), address, deadline) : transport::LastError();
    if (!why)
      return transport::AdoptSocket(MoveUp(std::move(fd)), address.family(), /*guarded=*/true);
  }
  return nullptr;
}

}  // namespace pipecheck
