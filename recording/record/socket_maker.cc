#include "recording/record/socket_maker.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "conformance/runner/pipe.h"

namespace pipecheck::conformance {
namespace {

using transport::Descriptor;

// One byte, with room for one descriptor.
struct Parcel {
  char byte = 0;
  iovec data{.iov_base = &byte, .iov_len = 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{};

  Parcel() {
    message.msg_iov = &data;
    message.msg_iovlen = 1;
    message.msg_control = control.data();
    message.msg_controllen = control.size();
  }
};

// Ends when the line does, and so not on Ctrl-C.
[[noreturn]] void Serve(int line) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  for (int family = 0; recv(line, &family, sizeof family, 0) > 0;) {
    const Descriptor made(socket(family, SOCK_STREAM, 0));
    const int fd = made.get();
    Parcel parcel;
    cmsghdr* const header = CMSG_FIRSTHDR(&parcel.message);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    header->cmsg_len = CMSG_LEN(sizeof fd);
    std::memcpy(CMSG_DATA(header), &fd, sizeof fd);
    if (!made) parcel.message.msg_controllen = 0;
    if (sendmsg(line, &parcel.message, MSG_NOSIGNAL) < 0) break;
  }
  _exit(0);
}

}  // namespace

SocketMaker::SocketMaker() {
  OccupyStandardStreams();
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
  Parcel parcel;
  if (send(line_.get(), &family, sizeof family, MSG_NOSIGNAL) < 0) return {};
  while (recvmsg(line_.get(), &parcel.message, MSG_CMSG_CLOEXEC) < 0) {
    if (errno != EINTR) return {};
  }
  int fd = -1;
  if (const cmsghdr* const header = CMSG_FIRSTHDR(&parcel.message))
    std::memcpy(&fd, CMSG_DATA(header), sizeof fd);
  return Descriptor(fd);
}

}  // namespace pipecheck::conformance
