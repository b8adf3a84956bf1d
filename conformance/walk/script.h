// A script makes a walk for the target at hand, whose counters and features it can't know before.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "conformance/walk/walk.h"
#include "pipecheck/wire/packet.h"

namespace pipecheck::conformance {

struct TargetFacts {
  ByteOrder order = kNativeOrder;
  std::set<PacketType> commands{};  // Those that it obeys.
  bool has_timeline = false;
  std::optional<CounterDirectory> directory{};
  bool has_adapter = false;  // Of a host, only this and what follows is known.
  std::set<std::string> adapter_features{};
  Duration soak{};  // How long the long sessions are to be, if that is longer than usual.
  Patience patience{};
  // With the counters that the walk has registered since. It may change the bytes of steps that are
  // still to come, but not how many there are.
  std::optional<CounterDirectory> later_directory{};
};

// For a target it is called after the metadata, for the steps up to the acknowledgement, and again
// after the directory and each later one, for the rest. The same facts give the same walk.
using Script = std::function<Walk(const TargetFacts&)>;

}  // namespace pipecheck::conformance
