#include "process/switchboard.h"

#include <sys/socket.h>

#include <array>
#include <cstring>
#include <utility>

#include "process/process_table.h"
#include "process/rendezvous.h"
#include "reference/transport/address.h"
#include "reference/transport/stream_socket.h"

namespace pipecheck::process {
namespace {

using transport::Descriptor;

// One byte, with room for one descriptor.
struct Envelope {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};

  msghdr Header() {
    msghdr header{};
    header.msg_iov = &data;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = control.size();
    return header;
  }
};

// If the line is full the connection is closed, as when a listener's queue is.
void Pass(int connection, const Descriptor& line) {
  Envelope envelope;
  const msghdr header = envelope.Header();
  cmsghdr* const rights = CMSG_FIRSTHDR(&header);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  rights->cmsg_len = CMSG_LEN(sizeof connection);
  std::memcpy(CMSG_DATA(rights), &connection, sizeof connection);
  sendmsg(line.get(), &header, MSG_DONTWAIT | MSG_NOSIGNAL);
}

Descriptor Listen(const Endpoint& endpoint) {
  Claim(Side::kHost, endpoint);  // It explains a name that is taken, and leaves a free one so.
  std::error_code error;
  transport::Address address = transport::Resolve(endpoint, error).at(0);
  Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (bind(listener.get(), address.get(), address.size) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0)
    transport::ThrowLastError("can't listen on " + endpoint.ToString());
  return listener;
}

}  // namespace

void Switchboard::PrepareLine() {
  if (!listener_) listener_ = Listen(endpoint_);
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    transport::ThrowLastError("can't create a socket pair");
  parents_end_ = Descriptor(ends[0]);
  workers_end_ = Descriptor(ends[1]);
}

void Switchboard::OnFork(pid_t worker) {
  if (worker != 0) {
    lines_[worker] = std::move(parents_end_);
    workers_end_ = {};
    return;
  }
  listener_ = {};
  parents_end_ = {};
  lines_.clear();
  strangers_.clear();
}

void Switchboard::Route() {
  constexpr std::size_t kMostStrangers = 64;
  Descriptor connection(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return;
  const auto is_worker = [&](pid_t pid) { return lines_.contains(pid); };
  if (const std::optional<pid_t> worker = FindAncestor(peer.pid, is_worker)) {
    Pass(connection.get(), lines_.at(*worker));
  } else if (peer.pid != 0 && !Exists(peer.pid)) {
    for (const auto& [pid, line] : lines_) Pass(connection.get(), line);
  } else if (strangers_.size() < kMostStrangers) {
    strangers_.push_back(std::move(connection));
  }
}

void Switchboard::Forget(pid_t worker) {
  lines_.erase(worker);
  if (lines_.empty()) listener_ = {};
}

std::unique_ptr<SocketConnection> Switchboard::Take() {
  Envelope envelope;
  msghdr header = envelope.Header();
  if (recvmsg(workers_end_.get(), &header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) <= 0) return nullptr;
  const cmsghdr* const rights = CMSG_FIRSTHDR(&header);
  if (rights == nullptr) return nullptr;  // This process had no descriptor left.
  int connection = -1;
  std::memcpy(&connection, CMSG_DATA(rights), sizeof connection);
  return transport::AdoptSocket(Descriptor(connection), AF_UNIX);
}

}  // namespace pipecheck::process
