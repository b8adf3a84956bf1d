#include "reference/transport/stream_socket.h"

#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <optional>
#include <utility>

namespace pipecheck::transport {
namespace {

class StreamSocket final : public SocketConnection {
 public:
  StreamSocket(Descriptor socket, bool guarded, std::optional<ucred> peer)
      : socket_(std::move(socket), guarded), peer_(peer) {}

  bool IsOpen() const override { return !ended_ && socket_.IsOpen(); }
  void Close() override { socket_.Close(); }
  void CloseInChild() { socket_.CloseInChild(); }

  void GrowSendBuffer() {
    const SharedSocket::Use use(socket_);
    const int most = 1 << 30;  // Linux caps it at net.core.wmem_max, and doubles that.
    if (use) setsockopt(use.fd(), SOL_SOCKET, SO_SNDBUF, &most, sizeof most);
  }

  IoResult Write(ByteView bytes, Duration timeout) override {
    return Transfer(bytes.size(), POLLOUT, timeout, [&](int fd) {
      return send(fd, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    });
  }

  IoResult Read(std::span<std::uint8_t> buffer, Duration timeout) override {
    const IoResult result = Transfer(buffer.size(), POLLIN, timeout, [&](int fd) {
      return recv(fd, buffer.data(), buffer.size(), MSG_DONTWAIT);
    });
    if (result.status == IoStatus::kClosed) ended_ = true;
    return result;
  }

  std::optional<bool> PeerHasRead() const override {
    // On TCP the count is of bytes unacknowledged, which says nothing about the program.
    const SharedSocket::Use use(socket_);
    int queued = 0;
    if (!peer_ || !use || ioctl(use.fd(), SIOCOUTQ, &queued) != 0) return std::nullopt;
    return queued == 0;
  }

  std::optional<int> PeerPid() const override {
    return peer_ && peer_->pid > 0 ? std::optional(peer_->pid) : std::nullopt;
  }
  std::optional<std::uint32_t> PeerUid() const override {
    return peer_ ? std::optional(peer_->uid) : std::nullopt;
  }

 private:
  template <typename Call>
  IoResult Transfer(std::size_t offered, short event, Duration timeout, Call call) {
    const TimePoint deadline = DeadlineAfter(SystemClock().Now(), timeout);
    for (;;) {
      const SharedSocket::Use use(socket_);
      if (!use) return {IoStatus::kClosed};
      if (offered == 0) return {};
      const ssize_t moved = call(use.fd());
      if (moved > 0) return {IoStatus::kOk, static_cast<std::size_t>(moved)};
      if (moved == 0) return {IoStatus::kClosed};
      if (errno != EAGAIN && errno != EINTR) return {IoStatus::kClosed, 0, LastError()};
      // Nothing wakes a wait on a number that the program has closed.
      constexpr std::chrono::milliseconds kGlance(250);
      const TimePoint until =
          socket_.guarded() ? std::min(deadline, SystemClock().Now() + kGlance) : deadline;
      if (!AwaitReady(use.fd(), event, until) && until == deadline) return {IoStatus::kTimeout};
    }
  }

  mutable SharedSocket socket_;
  const std::optional<ucred> peer_;  // Of a Unix socket.
  std::atomic<bool> ended_ = false;
};

}  // namespace

std::unique_ptr<SocketConnection> AdoptSocket(Descriptor socket, int family, bool guarded) {
  std::optional<ucred> peer;
  if (family == AF_UNIX) {
    ucred credentials{.uid = static_cast<uid_t>(-1)};  // If the call fails, it is no user's.
    socklen_t size = sizeof credentials;
    getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &credentials, &size);
    peer = credentials;
  } else {
    const int on = 1;
    setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  }
  return std::make_unique<StreamSocket>(std::move(socket), guarded, peer);
}

void CloseInChild(Connection& connection) { static_cast<StreamSocket&>(connection).CloseInChild(); }

void GrowSendBuffer(Connection& connection) {
  static_cast<StreamSocket&>(connection).GrowSendBuffer();
}

}  // namespace pipecheck::transport
