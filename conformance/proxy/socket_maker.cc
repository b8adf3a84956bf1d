#include "conformance/proxy/socket_maker.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <optional>
#include <utility>

#include "process/pipe.h"
#include "reference/transport/stream_socket.h"

namespace pipecheck::conformance {
namespace {

using transport::Descriptor;

constexpr std::uint32_t kNoUser = ~std::uint32_t{0};

// What goes over the line: a number, and perhaps a descriptor.
//
//   an address family  ─▶  a new socket
//   a socket           ─▶  its peer's user
struct Parcel {
  std::uint32_t number = 0;
  Descriptor descriptor{};
};

struct Envelope {
  std::uint32_t number = 0;
  iovec data{.iov_base = &number, .iov_len = sizeof number};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{};

  Envelope() {
    message.msg_iov = &data;
    message.msg_iovlen = 1;
    message.msg_control = control.data();
    message.msg_controllen = control.size();
  }
};

void SendParcel(int line, std::uint32_t number, int fd = -1) {
  Envelope envelope;
  envelope.number = number;
  cmsghdr* const header = CMSG_FIRSTHDR(&envelope.message);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  header->cmsg_len = CMSG_LEN(sizeof fd);
  std::memcpy(CMSG_DATA(header), &fd, sizeof fd);
  if (fd < 0) envelope.message.msg_controllen = 0;
  // The other end then finds the line closed, and does not wait for ever.
  if (sendmsg(line, &envelope.message, MSG_NOSIGNAL) < 0) shutdown(line, SHUT_RDWR);
}

// Nothing once the line has ended.
std::optional<Parcel> ReceiveParcel(int line) {
  Envelope envelope;
  ssize_t size = 0;
  do {
    size = recvmsg(line, &envelope.message, MSG_CMSG_CLOEXEC);
  } while (size < 0 && errno == EINTR);
  if (size <= 0) return std::nullopt;
  int fd = -1;
  if (const cmsghdr* const header = CMSG_FIRSTHDR(&envelope.message))
    std::memcpy(&fd, CMSG_DATA(header), sizeof fd);
  return Parcel{envelope.number, Descriptor(fd)};
}

// Ends when the line does, and so not on Ctrl-C.
[[noreturn]] void Serve(int line) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  while (std::optional<Parcel> request = ReceiveParcel(line)) {
    if (request->descriptor) {
      const auto connection = transport::AdoptSocket(std::move(request->descriptor), AF_UNIX);
      SendParcel(line, connection->PeerUid().value_or(kNoUser));
    } else {
      const Descriptor made(socket(static_cast<int>(request->number), SOCK_STREAM, 0));
      SendParcel(line, kNoUser, made.get());
    }
  }
  _exit(0);
}

}  // namespace

SocketMaker::SocketMaker() {
  process::OccupyStandardStreams();
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    transport::ThrowLastError("can't create a socket pair");
  line_ = Descriptor(ends[0]);
  const Descriptor childs_end(ends[1]);
  child_ = fork();
  if (child_ < 0) transport::ThrowLastError("can't start a process");
  if (child_ > 0) return;
  line_ = {};
  Serve(childs_end.get());
}

SocketMaker::~SocketMaker() {
  shutdown(line_.get(), SHUT_RDWR);
  while (waitpid(child_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

Descriptor SocketMaker::Make(int family) const {
  SendParcel(line_.get(), static_cast<std::uint32_t>(family));
  return ReceiveParcel(line_.get()).value_or(Parcel{}).descriptor;
}

std::uint32_t SocketMaker::PeerUidOf(const Descriptor& socket) const {
  SendParcel(line_.get(), AF_UNSPEC, socket.get());
  return ReceiveParcel(line_.get()).value_or(Parcel{kNoUser}).number;
}

}  // namespace pipecheck::conformance
