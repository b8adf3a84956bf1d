// One endpoint at which pipecheck and a program can meet, whichever of them listens.
#pragma once

#include <memory>

#include "pipecheck/transport/endpoint.h"
#include "pipecheck/transport/socket.h"
#include "pipecheck/wire/bytes.h"

namespace pipecheck::process {

class Switchboard;

class Rendezvous {
 public:
  // Listens for a target. For a host, it makes sure that the endpoint is free and leaves it so.
  // Throws std::system_error like a Listener.
  Rendezvous(Side program, const Endpoint& endpoint);
  // In a worker, for a target. What has come for an earlier one is dropped.
  explicit Rendezvous(Switchboard& switchboard);
  // Removes the socket file that a killed host left.
  ~Rendezvous();

  // Accepts a target or connects to a host. Null at once if there is none yet. The timeout is for a
  // host that listens and is slow to take the connection.
  std::unique_ptr<SocketConnection> Meet(Duration timeout);

  // With the port that was picked, if it was 0.
  const Endpoint& endpoint() const { return endpoint_; }

 private:
  std::unique_ptr<Listener> listener_;
  Switchboard* switchboard_ = nullptr;
  Endpoint endpoint_;
};

// Throws NoVerdict, with advice, where the constructor would throw.
std::unique_ptr<Rendezvous> Claim(Side program, const Endpoint& endpoint);

}  // namespace pipecheck::process
