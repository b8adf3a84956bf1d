#include "conformance/runner/rendezvous.h"

#include <system_error>

namespace pipecheck::conformance {

Rendezvous::Rendezvous(Side program, const Endpoint& endpoint)
    : listener_(std::make_unique<Listener>(endpoint)), endpoint_(listener_->endpoint()) {
  if (program == Side::kHost) listener_.reset();
}

Rendezvous::~Rendezvous() {
  if (listener_ || endpoint_.kind != Endpoint::Kind::kPath) return;
  try {
    const Listener replaces_and_removes_it(endpoint_);
  } catch (const std::system_error&) {
    // Something else has the path by now, so it stays.
  }
}

std::unique_ptr<SocketConnection> Rendezvous::Meet(Duration timeout) {
  return listener_ ? listener_->Accept({}) : Connect(endpoint_, timeout);
}

}  // namespace pipecheck::conformance
