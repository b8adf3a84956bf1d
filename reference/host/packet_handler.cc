#include "pipecheck/host/packet_handler.h"

#include <utility>

#include "reference/wire/decoder.h"

namespace pipecheck {

const Packet& Delivery::packet() const {
  if (!packet_) {
    Defects found;
    packet_ = decoder_.Decode(frame_, found);
    if (!defects_) defects_ = std::move(found);
  }
  return *packet_;
}

void Delivery::Visit(MessageVisitor& visitor) const {
  if (frame_.type != PacketType::kTimelineMessages) return;
  Defects found;
  decoder_.VisitMessages(frame_, visitor, found);
  if (!defects_) defects_ = std::move(found);
}

}  // namespace pipecheck
