#include "pipecheck/transport/endpoint.h"

#include <strings.h>
#include <sys/un.h>

#include <charconv>
#include <cstdlib>
#include <stdexcept>

namespace pipecheck {
namespace {

std::string_view Trimmed(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlanks) + 1 - first);
}

[[noreturn]] void RefuseEndpoint(std::string_view text, std::string_view why) {
  throw std::invalid_argument("bad endpoint \"" + std::string(text) + "\": " + std::string(why));
}

Endpoint ParseTcp(std::string_view text) {
  std::string_view port = text.substr(4);
  std::string_view host = "127.0.0.1";
  if (const std::size_t colon = port.rfind(':'); colon != std::string_view::npos) {
    host = port.substr(0, colon);
    port.remove_prefix(colon + 1);
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty() || host.find('/') != std::string_view::npos) {
    RefuseEndpoint(text, "write tcp:HOST:PORT, or tcp:PORT for loopback");
  }
  Endpoint endpoint{.kind = Endpoint::Kind::kTcp, .name = std::string(host)};
  const auto [end, error] = std::from_chars(port.data(), port.data() + port.size(), endpoint.port);
  if (error != std::errc{} || end != port.data() + port.size()) {
    RefuseEndpoint(text, "it must end in a port number up to 65535");
  }
  return endpoint;
}

}  // namespace

Endpoint Endpoint::Parse(std::string_view text) {
  text = Trimmed(text);
  if (text.size() >= 4 && strncasecmp(text.data(), "tcp:", 4) == 0) return ParseTcp(text);
  const bool abstract = text.starts_with('@');
  const std::string_view name = text.substr(abstract ? 1 : 0);
  if (name.empty()) RefuseEndpoint(text, "write @NAME, a socket path or tcp:HOST:PORT");
  if (name.size() >= sizeof(sockaddr_un::sun_path)) {
    RefuseEndpoint(text, "a socket's name holds at most 107 bytes");
  }
  return {.kind = abstract ? Kind::kAbstract : Kind::kPath, .name = std::string(name)};
}

Endpoint Endpoint::FromEnvironment() {
  const char* text = std::getenv(kEndpointVariable);
  if (text == nullptr || Trimmed(text).empty()) return {};
  try {
    return Parse(text);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(std::string(kEndpointVariable) + ": " + error.what());
  }
}

std::string Endpoint::ToString() const {
  if (kind == Kind::kAbstract) return '@' + name;
  if (kind == Kind::kPath) return name;
  const bool ipv6 = name.find(':') != std::string::npos;
  return "tcp:" + (ipv6 ? '[' + name + ']' : name) + ':' + std::to_string(port);
}

}  // namespace pipecheck
