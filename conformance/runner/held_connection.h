// A connection to an attached program. It can be looked into before a case gets it, and it stays
// open after the case has dropped it, because a hang-up kills some programs.
#pragma once

#include <memory>
#include <optional>

#include "pipecheck/transport/socket.h"

namespace pipecheck::conformance {

class HeldConnection {
 public:
  explicit HeldConnection(std::unique_ptr<SocketConnection> socket);

  // Reads what has come, and keeps it for the case. False if the peer has closed the connection.
  bool LookAhead();
  // Throws away what has come. False likewise.
  bool Drain();

  // The pid word of the metadata at the start, as it was sent, once LookAhead has seen it.
  std::optional<Bytes> DeclaredPid() const;
  std::optional<int> PeerPid() const { return state_->socket->PeerPid(); }

  // Closing the result closes the connection. Destroying it does not, while this object lives.
  std::unique_ptr<Connection> Lend() const;

 private:
  class Loan;
  struct State {
    std::unique_ptr<SocketConnection> socket;
    Bytes ahead{};
  };

  std::shared_ptr<State> state_;
};

}  // namespace pipecheck::conformance
