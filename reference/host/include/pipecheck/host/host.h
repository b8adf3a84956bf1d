// A host that serves many targets at once: threads and connections around HostSession.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>

#include "pipecheck/host/host_session.h"
#include "pipecheck/transport/connection.h"
#include "pipecheck/transport/endpoint.h"

namespace pipecheck {

using SessionAction = std::function<void(HostSession& session)>;

struct HostOptions {
  SessionOptions session{};
  // Called for each new session before any of its bytes are read. The place to add handlers.
  SessionAction on_session{};
  // Further connections are closed at once.
  std::size_t max_sessions = 1024;
};

// Each session has threads of its own, on which its handlers and actions run one at a time. So a
// silent, slow or malformed target, or a handler that is slow or throws, harms only that session.
// Any thread may make any call, except that handlers and actions may not wait for or stop the host.
class Host {
 public:
  // Throws like CaptureSettings::Validate.
  explicit Host(HostOptions options = {});
  ~Host();
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;

  // Serves every target that connects there. Gives the endpoint with the port that was picked, if
  // it was 0. Throws like a Listener.
  Endpoint Listen(const Endpoint& endpoint = Endpoint::FromEnvironment());

  // Serves the target on any connection. Nothing if the host is full or stopped.
  std::optional<SessionId> Serve(std::unique_ptr<Connection> connection);

  // For every session, present and future. Throws like CaptureSettings::Validate.
  void SetCapture(const CaptureSettings& capture);

  // Runs `action` on that session soon, after those posted earlier, unless the session ends first.
  // False if it has ended already.
  bool Post(SessionId id, SessionAction action);

  std::size_t session_count() const;
  // Waits until no session is left, with every handler told. False on a timeout.
  bool AwaitIdle(Duration timeout);

  // Stops listening, hangs up on every target, and waits for the threads. Safe to repeat.
  void Stop();

 private:
  struct Data;
  std::unique_ptr<Data> data_;
};

}  // namespace pipecheck
