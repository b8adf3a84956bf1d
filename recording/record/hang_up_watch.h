// Finds out whether hanging up has killed a target that someone else started.
#pragma once

#include <string>
#include <vector>

#include "pipecheck/transport/socket.h"
#include "process/followed_process.h"

namespace pipecheck::recording {

class HangUpWatch {
 public:
  // Call it just before the connection is closed. A peer on TCP can't be watched.
  void Add(const SocketConnection& target);

  // Waits for at most `patience`. A sentence for each that has ended and not exited with status 0.
  std::vector<std::string> AwaitDeaths(Duration patience) const;

 private:
  struct Watched {
    process::FollowedProcess process;
    std::string name;
  };

  std::vector<Watched> watched_;
};

}  // namespace pipecheck::recording
