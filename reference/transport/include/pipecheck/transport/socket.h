// Connections over Unix and TCP stream sockets. No descriptor is inherited across exec.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <system_error>

#include "pipecheck/transport/clock.h"
#include "pipecheck/transport/connection.h"
#include "pipecheck/transport/endpoint.h"

namespace pipecheck {

// PeerHasRead has an answer on Unix sockets only. Closing with bytes unread resets the peer.
class SocketConnection : public Connection {
 public:
  // The process that connected or listened at the other end of a Unix socket. Nothing on TCP, or
  // if that process is in a pid namespace that this one can't see.
  virtual std::optional<int> PeerPid() const = 0;
  // That process's effective user when it connected or listened. Nothing on TCP.
  virtual std::optional<std::uint32_t> PeerUid() const { return std::nullopt; }
};

// Makes one attempt, which fails at once if nothing listens. On failure it gives null, and the
// reason in `error`. The timeout does not cover looking up a TCP host's name.
std::unique_ptr<SocketConnection> Connect(const Endpoint& endpoint, Duration timeout,
                                          std::error_code* error = nullptr);

class Listener {
 public:
  // Throws std::system_error, with std::errc::address_in_use if another program has the endpoint.
  // A socket file that nothing holds any more is replaced; no other file is.
  explicit Listener(const Endpoint& endpoint);
  // Removes the socket file, if there is one.
  ~Listener();
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  // Null if no target came in time, or after Close.
  std::unique_ptr<SocketConnection> Accept(Duration timeout);

  // Gives up the endpoint. Any thread may call it, which wakes Accept.
  void Close();
  bool IsOpen() const;

  // With the port that was picked, if it was 0.
  const Endpoint& endpoint() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace pipecheck
