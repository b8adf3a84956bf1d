// Where a host listens and a target connects.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace pipecheck {

inline constexpr const char* kEndpointVariable = "PIPECHECK_ENDPOINT";

// A default Endpoint is the socket name that Arm's programs use.
struct Endpoint {
  enum class Kind : std::uint8_t { kAbstract, kPath, kTcp };

  Kind kind = Kind::kAbstract;
  std::string name = "gatord_namespace";  // Without its leading NUL; or the path; or the host.
  std::uint16_t port = 0;                 // For a listener, 0 picks a free port.
  bool padded = true;                     // An abstract name is filled up to 108 bytes with NULs.

  // Reads `@NAME`, a socket path, `tcp:HOST:PORT`, or `tcp:PORT` for loopback. An IPv6 address
  // goes in brackets. Throws std::invalid_argument with the reason.
  static Endpoint Parse(std::string_view text);

  // What PIPECHECK_ENDPOINT says, or Arm's name if it is unset or empty. Throws like Parse.
  static Endpoint FromEnvironment();

  // In the form that Parse reads.
  std::string ToString() const;

  bool operator==(const Endpoint&) const = default;
};

}  // namespace pipecheck
