// Makes seeded sessions of valid and nearly valid packets, splits and pauses.
#pragma once

#include <cstdint>
#include <vector>

#include "fuzz/blackbox/session.h"
#include "pipecheck/wire/counter_directory.h"

namespace pipecheck::blackbox {

struct Generator {
  Side program = Side::kTarget;
  std::uint64_t seed = 1;
  // A target's, as a first handshake showed them.
  ByteOrder order = kNativeOrder;
  std::vector<Uid> uids{};
  // No move after the handshake provokes these.
  RuleSet set_aside{};

  // The same fields and number give the same session. Number 0 is a plain handshake.
  Session Make(std::uint64_t number) const;
};

}  // namespace pipecheck::blackbox
