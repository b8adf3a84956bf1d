// The processes that a program has started, as far as they were seen alive. Their parents collect
// their statuses, so a crash of one is lost unless it is followed from before.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "process/followed_process.h"

namespace pipecheck::process {

// Whether the kernel or the program itself raises this signal for a fault.
bool IsFaultSignal(int signal);

// Which children count, and which of their deaths. A parent may end any child with SIGTERM or
// SIGKILL, so only the signals of a fault count everywhere.
enum class ChildWatch : std::uint8_t {
  kOfTarget,   // Those that hold a socket. SIGPIPE counts, as it does for the target itself.
  kOfHost,     // Those that hold a socket. One that serves a target may go with it.
  kOfDecoder,  // All. SIGPIPE is how a pipeline ends.
};

class Children {
 public:
  struct Crash {
    std::string name;
    int signal;
  };

  // Make it before the program is started.
  explicit Children(ChildWatch watch);

  // Follows the descendants of `ancestor` that are new, but for those in `except`, whose endings
  // are known otherwise. Gives whether there were any.
  bool Find(pid_t ancestor, const std::vector<pid_t>& except);
  // Looks at those that have ended since the last call.
  const std::optional<Crash>& FirstCrash();
  // Whether one has ended whose status was lost.
  bool missed_an_ending() const { return missed_an_ending_; }
  // All descendants at the last call of Find.
  std::vector<int> Pids() const;

 private:
  struct Child {
    FollowedProcess process;
    std::string name;
  };

  ChildWatch watch_;
  enum class Kin : std::uint8_t { kStranger, kDescendant, kFollowed };
  std::map<pid_t, Kin> known_;  // Each process of the machine is looked up only once.
  std::vector<Child> followed_;
  std::optional<Crash> crash_;
  bool missed_an_ending_ = false;
};

}  // namespace pipecheck::process
