// Makes seeded walks of valid and nearly valid packets, splits and pauses.
#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "conformance/rules/rule.h"
#include "conformance/walk/walk.h"
#include "pipecheck/wire/counter_directory.h"

namespace pipecheck::blackbox {

using conformance::SendStep;
using conformance::Step;
using conformance::Walk;
using RuleSet = std::set<const conformance::Rule*>;

// Whether the walk puts one of these rules to the test.
bool Provokes(const Walk& walk, const RuleSet& rules);
// Its writes and hang-ups, other than one for the handshake.
std::size_t CountSteps(const Walk& walk);

struct Generator {
  Side program = Side::kTarget;
  std::uint64_t seed = 1;
  // A target's, as a first handshake showed them.
  ByteOrder order = kNativeOrder;
  std::vector<Uid> uids{};
  // No step after the handshake provokes these.
  RuleSet set_aside{};

  // The same fields and number give the same walk. Number 0 is a plain handshake.
  Walk Make(std::uint64_t number) const;
};

}  // namespace pipecheck::blackbox
