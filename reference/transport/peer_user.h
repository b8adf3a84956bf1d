// Whose process may be at the other end of a Unix socket. An abstract name has no permissions, so
// any local user can listen on it or connect to it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "pipecheck/transport/socket.h"

namespace pipecheck::transport {

inline constexpr const char* kPeerUserVariable = "PIPECHECK_PEER_USER";

// Accepts this process's effective user, root, and one more user if that is named.
class PeerUser {
 public:
  PeerUser() = default;

  // Reads a user's number, or a name from /etc/passwd. Empty text names no user. Throws
  // std::invalid_argument.
  static PeerUser Parse(std::string_view text);
  // What PIPECHECK_PEER_USER says. A set-user-ID program ignores that, since its caller sets it.
  static PeerUser FromEnvironment();

  bool Accepts(std::uint32_t user) const;
  // TCP names no user, so every peer there is accepted.
  bool Accepts(const SocketConnection& connection) const;

  // The one that was named.
  std::optional<std::uint32_t> named() const { return named_; }

 private:
  std::optional<std::uint32_t> named_;
};

// The user's name, or else its number. Parse reads both.
std::string NameOfUser(std::uint32_t user);

}  // namespace pipecheck::transport
