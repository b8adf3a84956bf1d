#include "reference/target/dialer.h"

#include <chrono>
#include <system_error>

#include "pipecheck/transport/endpoint.h"
#include "pipecheck/transport/socket.h"

namespace pipecheck::target {

Dialer MakeDialer(const ProfilerOptions& options) {
  if (options.connect) return options.connect;
  const Endpoint endpoint =
      options.endpoint.empty() ? Endpoint::FromEnvironment() : Endpoint::Parse(options.endpoint);
  return [endpoint]() -> std::unique_ptr<Connection> {
    std::error_code error;
    auto connection = Connect(endpoint, std::chrono::seconds(1), &error);
    if (!connection && error != std::errc::connection_refused &&
        error != std::errc::no_such_file_or_directory) {
      throw std::system_error(error, endpoint.ToString());
    }
    return connection;
  };
}

}  // namespace pipecheck::target
