// A process that pipecheck did not start itself, such as one behind a wrapper script.
#pragma once

#include <sys/types.h>

#include <optional>

#include "reference/transport/descriptor.h"

namespace pipecheck::process {

class FollowedProcess {
 public:
  explicit FollowedProcess(pid_t pid);

  pid_t pid() const { return pid_; }
  bool HasEnded() const;
  // Its wait status. Before Linux 6.15, that is lost once its parent has collected it.
  std::optional<int> Status() const;

 private:
  pid_t pid_;
  transport::Descriptor handle_;
};

}  // namespace pipecheck::process
