#include "process/rendezvous.h"

#include <system_error>

#include <fmt/format.h>

#include "process/subject/subject.h"
#include "process/switchboard.h"

namespace pipecheck::process {

Rendezvous::Rendezvous(Side program, const Endpoint& endpoint)
    : listener_(std::make_unique<Listener>(endpoint)), endpoint_(listener_->endpoint()) {
  if (program == Side::kHost) listener_.reset();
}

Rendezvous::Rendezvous(Switchboard& switchboard)
    : switchboard_(&switchboard), endpoint_(switchboard.endpoint()) {
  while (switchboard.Take()) {
  }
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
  if (switchboard_ != nullptr) return switchboard_->Take();
  return listener_ ? listener_->Accept({}) : Connect(endpoint_, timeout);
}

std::unique_ptr<Rendezvous> Claim(Side program, const Endpoint& endpoint) {
  using namespace std::chrono_literals;
  // The programs of a run that was just killed need a moment to go.
  const TimePoint patience = SystemClock().Now() + 300ms;
  for (;; SystemClock().SleepFor(10ms)) {
    try {
      return std::make_unique<Rendezvous>(program, endpoint);
    } catch (const std::system_error& error) {
      if (error.code() != std::errc::address_in_use) {
        throw NoVerdict(fmt::format("Can't use the endpoint {}: {}.", endpoint.ToString(),
                                    error.code().message()));
      }
    }
    if (SystemClock().Now() < patience) continue;
    throw NoVerdict(fmt::format(
        "The endpoint {} is taken{}. Stop what holds it, or choose another with --endpoint if the "
        "program honours {}.",
        endpoint.ToString(), endpoint == Endpoint{} ? ", most likely by gatord" : "",
        kEndpointVariable));
  }
}

}  // namespace pipecheck::process
