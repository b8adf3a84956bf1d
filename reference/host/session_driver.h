// Moves bytes between one connection and its session.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "pipecheck/host/host.h"
#include "pipecheck/host/host_session.h"
#include "pipecheck/transport/connection.h"

namespace pipecheck::hosting {

// Reading and writing each have a thread, so a target that writes without reading is still heard.
class SessionDriver {
 public:
  SessionDriver(std::unique_ptr<Connection> connection, const SessionOptions& options,
                SessionId id);

  // Reads until the session has ended. `setup` runs first.
  void Run(const SessionAction& setup);

  // Any thread may call these two, and neither waits for a handler.
  void Post(SessionAction action);
  void HangUp();

 private:
  void ReadUntilEnd();
  void WriteUntilEnd();
  // Runs `step` on the session unless it has ended, and ends it if that throws.
  template <typename Step>
  void Use(Step step);
  void WakeWriter();

  std::unique_ptr<Connection> connection_;

  std::mutex session_mutex_;
  HostSession session_;

  std::mutex mail_mutex_;
  std::condition_variable mail_came_;
  std::vector<SessionAction> mail_;
  bool awake_ = false;
};

}  // namespace pipecheck::hosting
