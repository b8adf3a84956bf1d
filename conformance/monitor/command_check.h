// Judges the order and the uids of a host's commands.
#pragma once

#include <map>

#include "conformance/monitor/declared_counters.h"
#include "conformance/monitor/findings.h"
#include "pipecheck/wire/packet.h"

namespace pipecheck::conformance {

class CommandCheck {
 public:
  explicit CommandCheck(Findings& findings) : findings_(findings) {}

  void OnCommand(const Packet& command, const Place& place);
  void OnDirectory(const CounterDirectory& directory);
  // For the end, since the two directions may not have been fed in order.
  void CheckUids();

 private:
  void OnUids(const std::vector<Uid>& uids, const Place& place);

  Findings& findings_;
  DeclaredCounters declared_;
  std::map<Uid, Place> selected_;
};

}  // namespace pipecheck::conformance
