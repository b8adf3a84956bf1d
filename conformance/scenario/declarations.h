// The counter directories that a `declare` step sends to a host.
#pragma once

#include <map>
#include <string>

#include "conformance/scenario/yaml.h"
#include "pipecheck/wire/counter_directory.h"

namespace pipecheck::conformance::scenario {

// For one connection.
class Declarations {
 public:
  // A counter keeps the uids that it had in earlier directories, and a new one gets new ones.
  // Throws Mistake.
  CounterDirectory Read(const Node& counters);

 private:
  void Add(const Node& item, CounterDirectory& directory);

  std::map<std::string, std::pair<Uid, Uid>> uids_;
  std::uint32_t next_uid_ = 1;
};

}  // namespace pipecheck::conformance::scenario
