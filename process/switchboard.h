// Lets many targets use one socket name at once, with no namespace. pipecheck listens, and hands
// each connection to the worker whose program made it.
//
//   target ──connect──▶ listener, in the workers' parent ──line──▶ the worker above that target
#pragma once

#include <sys/types.h>

#include <map>
#include <memory>
#include <vector>

#include "pipecheck/transport/endpoint.h"
#include "pipecheck/transport/socket.h"
#include "reference/transport/descriptor.h"

namespace pipecheck::process {

class Switchboard {
 public:
  // The name is an abstract one. It is held only while there are workers.
  explicit Switchboard(Endpoint endpoint) : endpoint_(std::move(endpoint)) {}

  // Call this before a worker is forked, and then OnFork with what fork gave, in both processes.
  // Throws NoVerdict if the name is taken.
  void PrepareLine();
  void OnFork(pid_t worker);

  // In the parent. Route accepts one connection, when `listener` can be read.
  int listener() const { return listener_.get(); }
  void Route();
  void Forget(pid_t worker);

  // In a worker: the next connection of its programs, or null. Those of a process that had ended
  // before it could be traced go to all workers.
  std::unique_ptr<SocketConnection> Take();

  const Endpoint& endpoint() const { return endpoint_; }

 private:
  Endpoint endpoint_;
  transport::Descriptor listener_;
  std::map<pid_t, transport::Descriptor> lines_;
  transport::Descriptor parents_end_;
  transport::Descriptor workers_end_;
  // Left unanswered but open, because a hang-up kills some programs.
  std::vector<transport::Descriptor> strangers_;
};

}  // namespace pipecheck::process
