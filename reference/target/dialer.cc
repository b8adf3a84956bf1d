#include "reference/target/dialer.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <chrono>
#include <system_error>

#include "pipecheck/transport/endpoint.h"
#include "pipecheck/transport/socket.h"
#include "reference/transport/peer_user.h"
#include "reference/transport/stream_socket.h"

namespace pipecheck::target {
namespace {

std::unique_ptr<Connection> Adopt(transport::Descriptor socket) {
  if (!socket) return nullptr;
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  if (getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size) != 0)
    transport::ThrowLastError("the descriptor from connect_socket");
  fcntl(socket.get(), F_SETFD, FD_CLOEXEC);
  return transport::AdoptSocket(std::move(socket), address.ss_family, /*guarded=*/true);
}

}  // namespace

Dialer MakeDialer(const ProfilerOptions& options) {
  if (options.connect) return options.connect;
  if (options.connect_socket)
    return [open = options.connect_socket] { return Adopt(transport::Descriptor(open())); };
  const Endpoint endpoint =
      options.endpoint.empty() ? Endpoint::FromEnvironment() : Endpoint::Parse(options.endpoint);
  const auto user = options.peer_user.empty() ? transport::PeerUser::FromEnvironment()
                                              : transport::PeerUser::Parse(options.peer_user);
  return [endpoint, user]() -> std::unique_ptr<Connection> {
    std::error_code error;
    auto connection = Connect(endpoint, std::chrono::seconds(1), &error);
    if (!connection && error != std::errc::connection_refused &&
        error != std::errc::no_such_file_or_directory) {
      throw std::system_error(error, endpoint.ToString());
    }
    if (connection && !user.Accepts(*connection)) {
      const std::string name = transport::NameOfUser(connection->PeerUid().value_or(0));
      throw RefusedHost("refused the host at " + endpoint.ToString() +
                        ", because it runs as user " + name + ". To allow that, set " +
                        transport::kPeerUserVariable + "=" + name);
    }
    return connection;
  };
}

}  // namespace pipecheck::target
