// A connection that outlasts its case. A target's can be handed on to the next case, to which it
// looks new: the target is brought to rest, and its metadata and directory are played again.
#pragma once

#include <memory>

#include "pipecheck/transport/connection.h"
#include "pipecheck/wire/bytes.h"

namespace pipecheck::conformance {

class KeptSession {
 public:
  KeptSession(std::unique_ptr<Connection> connection, Side program);

  // For one case. Until Keep, closing it closes the connection.
  std::unique_ptr<Connection> Lend();
  // The case is over.
  void Keep();
  bool open() const;

  // Stops the captures and the timeline, and reads until the target is silent. False if it can't be
  // trusted to act as in a new session. The next case must begin with a plain acknowledgement.
  bool HandOver(Clock& clock);
  // Reads what has come first, since a hang-up with bytes unread is a provocation.
  void Close();

 private:
  struct State;
  class Loan;

  std::shared_ptr<State> state_;
};

}  // namespace pipecheck::conformance
