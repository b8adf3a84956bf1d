// Frames to packets, for one direction of one connection.
#pragma once

#include <optional>

#include "pipecheck/wire/defect.h"
#include "pipecheck/wire/framer.h"
#include "pipecheck/wire/packet.h"
#include "pipecheck/wire/timeline_schema.h"
#include "reference/wire/layout.h"

namespace pipecheck {

// Remembers the last timeline directory, and nothing else. Never throws on bad input.
class Decoder {
 public:
  explicit Decoder(Side sender) : sender_(sender) {}

  // Appends what is wrong to `defects`. A body that can't be read whole gives a RawPacket.
  Packet Decode(const Frame& frame, Defects& defects, Layout* layout = nullptr);

  // For a 1/1 frame: the same checks, without copying the messages. False if some were unreadable.
  bool VisitMessages(const Frame& frame, MessageVisitor& visitor, Defects& defects) const;
  // The same with no visitor.
  bool CheckMessages(const Frame& frame, Defects& defects) const;

  // Null until a timeline directory has been decoded.
  const TimelineSchema* schema() const { return schema_ ? &*schema_ : nullptr; }

 private:
  std::optional<Packet> DecodeBody(const Frame& frame, Defects& defects, Layout* layout);

  Side sender_;
  std::optional<TimelineSchema> schema_;
};

}  // namespace pipecheck
