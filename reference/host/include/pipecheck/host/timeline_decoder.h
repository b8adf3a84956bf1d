// A packet handler with a callback for each kind of timeline message.
#pragma once

#include "pipecheck/host/packet_handler.h"
#include "pipecheck/wire/timeline_schema.h"

namespace pipecheck {

// Override the callbacks of MessageVisitor that you want, and add it to one session.
class TimelineDecoder : public PacketHandler, public MessageVisitor {
 public:
  virtual void OnDirectory(const TimelineDirectory& /*directory*/) {}

  void OnPacket(const Delivery& delivery, HostSession& /*session*/) override {
    if (delivery.frame().type != PacketType::kTimelineDirectory) return delivery.Visit(*this);
    if (const auto* directory = std::get_if<TimelineDirectory>(&delivery.packet())) {
      OnDirectory(*directory);
    }
  }
};

}  // namespace pipecheck
