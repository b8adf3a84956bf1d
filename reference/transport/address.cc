#include "reference/transport/address.h"

#include <netdb.h>
#include <sys/un.h>

#include <cstddef>
#include <cstring>
#include <string>

namespace pipecheck::transport {
namespace {

class LookupErrors final : public std::error_category {
 public:
  const char* name() const noexcept override { return "getaddrinfo"; }
  std::string message(int code) const override { return gai_strerror(code); }
};

std::vector<Address> ResolveTcp(const Endpoint& endpoint, std::error_code& error) {
  static const LookupErrors lookup_errors;
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  const std::string port = std::to_string(endpoint.port);
  addrinfo* found = nullptr;
  if (const int code = getaddrinfo(endpoint.name.c_str(), port.c_str(), &hints, &found)) {
    error = {code, lookup_errors};
    return {};
  }
  std::vector<Address> addresses;
  for (const addrinfo* each = found; each != nullptr; each = each->ai_next) {
    Address& address = addresses.emplace_back(Address{.size = each->ai_addrlen});
    std::memcpy(&address.storage, each->ai_addr, each->ai_addrlen);
  }
  freeaddrinfo(found);
  return addresses;
}

}  // namespace

std::vector<Address> Resolve(const Endpoint& endpoint, std::error_code& error) {
  if (endpoint.kind == Endpoint::Kind::kTcp) return ResolveTcp(endpoint, error);

  sockaddr_un local{.sun_family = AF_UNIX};
  if (endpoint.name.size() >= sizeof local.sun_path) {
    error = std::make_error_code(std::errc::filename_too_long);
    return {};
  }
  const bool abstract = endpoint.kind == Endpoint::Kind::kAbstract;
  endpoint.name.copy(local.sun_path + (abstract ? 1 : 0), endpoint.name.size());
  Address address{.size = sizeof local};
  if (abstract && !endpoint.padded) {
    address.size = offsetof(sockaddr_un, sun_path) + 1 + endpoint.name.size();
  }
  std::memcpy(&address.storage, &local, sizeof local);
  return {address};
}

}  // namespace pipecheck::transport
