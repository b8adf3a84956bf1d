// Tells the requests that the ledger follows from those of a user's own.
#pragma once

#include <set>
#include <string>
#include <utility>

#include <nlohmann/json_fwd.hpp>

#include "pipecheck/wire/bytes.h"

namespace pipecheck::conformance::scenario {

class LedgerRequests {
 public:
  explicit LedgerRequests(Side side) : side_(side) {}

  // True if it is a request of the adapter protocol with all its fields, and names only what
  // earlier ones have registered. It must be an object with an op.
  bool Take(const nlohmann::json& request);

 private:
  Side side_;
  std::set<std::pair<std::string, std::string>> registered_;  // Each with its kind.
};

}  // namespace pipecheck::conformance::scenario
