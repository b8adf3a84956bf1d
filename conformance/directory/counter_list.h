// The counters that a target is expected to have, and the file that keeps them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "conformance/monitor/findings.h"
#include "pipecheck/wire/counter_directory.h"

namespace pipecheck::conformance {

// A host knows a counter by the first four. Uids and cores may differ from board to board.
struct ListedCounter {
  std::string category{};
  std::string name{};
  std::string device{};
  std::string set{};
  std::string units{};
};

using CounterList = std::vector<ListedCounter>;

// Sorted, so that the order of registration does not show in the file.
CounterList ListCounters(const CounterDirectory& directory);

std::string WriteCounterList(const CounterList& counters);
// Throws std::runtime_error with the place and the cause.
CounterList ReadCounterList(std::string_view text);

// What is lost or changed, if anything. Further counters are no fault.
std::optional<Breach> CompareCounters(const CounterList& expected, const CounterList& actual);

}  // namespace pipecheck::conformance
