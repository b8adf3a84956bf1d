// Well-formed packets for one session, each in keeping with those before it.
#pragma once

#include <memory>
#include <vector>

#include "pipecheck/wire/packet.h"
#include "reference/dice/dice.h"

namespace pipecheck::blackbox {

class PacketSource {
 public:
  virtual ~PacketSource() = default;

  // The acknowledgement, or the metadata.
  virtual Packet Greeting() = 0;
  virtual Packet Next() = 0;
};

// What a host sends to a target that has these counters.
std::unique_ptr<PacketSource> MakeCommandSource(Dice& dice, std::vector<Uid> uids);
// What a target sends.
std::unique_ptr<PacketSource> MakeTrafficSource(Dice& dice);

}  // namespace pipecheck::blackbox
