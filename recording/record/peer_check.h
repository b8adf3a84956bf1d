// Turns away the peers of other users, and names each such user once.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "process/progress.h"
#include "reference/transport/peer_user.h"

namespace pipecheck::recording {

class PeerCheck {
 public:
  PeerCheck(transport::PeerUser allowed, process::Progress& progress)
      : allowed_(allowed), progress_(progress) {}

  // Gives the connection back, or null. A refused one is left unanswered but open, because a
  // hang-up kills Arm NN.
  std::unique_ptr<SocketConnection> Admit(std::unique_ptr<SocketConnection> target);

  // A sentence that names the user and the cure. `peer` is "a target" or "the host".
  static std::string Refusal(std::string_view peer, std::uint32_t user);

 private:
  transport::PeerUser allowed_;
  process::Progress& progress_;
  std::set<std::uint32_t> named_;
  std::deque<std::unique_ptr<SocketConnection>> refused_;
};

}  // namespace pipecheck::recording
