// Judges what gator makes of the counter directories of one session.
#pragma once

#include <map>
#include <string>

#include "conformance/monitor/findings.h"
#include "pipecheck/wire/counter_directory.h"

namespace pipecheck::conformance {

class DirectoryCheck {
 public:
  explicit DirectoryCheck(Findings& findings) : findings_(findings) {}

  void OnDirectory(const CounterDirectory& directory, const Place& place);

 private:
  void CheckMultiplier(const CounterRecord& counter, const Place& place);
  void CheckStable(const std::string& identity, const CounterRecord& counter, const Place& place);

  Findings& findings_;
  CounterDirectory latest_;
  std::map<std::string, CounterRecord> first_seen_;  // By category, device, set and name.
  std::size_t kept_bytes_ = 0;
};

}  // namespace pipecheck::conformance
