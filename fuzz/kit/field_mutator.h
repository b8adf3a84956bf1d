// Changes to what a packet means, and to how it is laid out.
#pragma once

#include "fuzz/kit/byte_mutation.h"
#include "pipecheck/wire/packet.h"
#include "reference/dice/dice.h"
#include "reference/wire/layout.h"

namespace pipecheck::fuzz {

// A small valid packet of a known type.
Packet SamplePacket(PacketType type);

// Changes one field or one list. Numbers may be copied from `stream`, so that uids and GUIDs meet.
void MutateField(Packet& packet, ByteView stream, ByteOrder order, Dice& dice,
                 ByteMutator mutate_bytes);

void MutateLayout(PacketType type, Layout& layout, Dice& dice);

}  // namespace pipecheck::fuzz
