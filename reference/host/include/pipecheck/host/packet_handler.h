// How a host's owner receives what targets send.
#pragma once

#include <optional>

#include "pipecheck/transport/clock.h"
#include "pipecheck/wire/defect.h"
#include "pipecheck/wire/framer.h"
#include "pipecheck/wire/packet.h"
#include "pipecheck/wire/timeline_schema.h"

namespace pipecheck {

class Decoder;
class HostSession;

// One packet from a target. It is valid only during the call that it is passed to.
class Delivery {
 public:
  const Frame& frame() const { return frame_; }
  TimePoint arrival() const { return arrival_; }

  // A RawPacket if its type is unknown or its body unreadable.
  const Packet& packet() const;

  // For timeline messages, which packet() would copy. Does nothing for any other type.
  void Visit(MessageVisitor& visitor) const;

 private:
  friend class HostSession;
  Delivery(const Frame& frame, TimePoint arrival, Decoder& decoder)
      : frame_(frame), arrival_(arrival), decoder_(decoder) {}

  const Frame& frame_;
  TimePoint arrival_;
  Decoder& decoder_;
  mutable std::optional<Packet> packet_;
  mutable std::optional<Defects> defects_;  // Set by the first reading.
};

// Calls for one session never overlap. A handler that several sessions share is called from
// several threads. It may use the session, to reply for instance, but may not keep it.
class PacketHandler {
 public:
  virtual ~PacketHandler() = default;

  // The session has already taken in the packet's metadata or counter directory.
  virtual void OnPacket(const Delivery& delivery, HostSession& session) = 0;
  // Timeline messages are checked only if some handler reads them.
  virtual void OnDefect(const Defect& /*defect*/, HostSession& /*session*/) {}
  // The last call.
  virtual void OnEnd(HostSession& /*session*/) {}
};

}  // namespace pipecheck
