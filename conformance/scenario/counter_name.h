// Counters by name, device and core.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pipecheck/wire/counter_directory.h"

namespace pipecheck::conformance::scenario {

struct CounterName {
  std::string name{};  // "CATEGORY/NAME", or the name alone.
  std::optional<std::string> device{};
  std::optional<std::string> set{};
  std::optional<std::uint16_t> core{};  // Without one, it stands for all.
  std::optional<Uid> uid{};             // In place of all the above. It need not be declared.
};

struct FoundCounter {
  std::vector<Uid> uids{};  // Empty if the directory has no such counter, or several.
  CounterRecord record{};
};

FoundCounter FindCounter(const CounterName& name, const CounterDirectory& directory);
// Why that finds none, as sentences.
std::string WhyNotFound(const CounterName& name, const CounterDirectory& directory);

// The shortest name that stands for all cores of the uid's counter, or else the uid itself.
CounterName NameOfCounter(Uid uid, const CounterDirectory& directory);

// "NPU/Cycles on core 1".
std::string TextOf(const CounterName& name);

}  // namespace pipecheck::conformance::scenario
