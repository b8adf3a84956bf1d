// Finds out whether hanging up has killed a target that someone else started.
#pragma once

#include <string>
#include <vector>

#include "conformance/runner/followed_process.h"
#include "pipecheck/transport/socket.h"

namespace pipecheck::conformance {

class HangUpWatch {
 public:
  // Call it just before the connection is closed. A peer on TCP can't be watched.
  void Add(const SocketConnection& target);

  // Waits for at most `patience`. A sentence for each that has ended and not exited with status 0.
  std::vector<std::string> AwaitDeaths(Duration patience) const;

 private:
  struct Watched {
    FollowedProcess process;
    std::string name;
  };

  std::vector<Watched> watched_;
};

}  // namespace pipecheck::conformance
