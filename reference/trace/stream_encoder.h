// An encoder for a stream whose byte order may change from one session to the next.
#pragma once

#include <optional>

#include "reference/wire/encoder.h"

namespace pipecheck::trace {

class StreamEncoder {
 public:
  // Throws std::invalid_argument, as Encoder does.
  Bytes Encode(const Packet& packet, const Layout& layout, ByteOrder order) {
    if (order != encoder_.order()) {
      encoder_ = Encoder(order);
      if (directory_) encoder_.Encode(*directory_);
    }
    Bytes bytes = encoder_.Encode(packet, layout);
    if (std::holds_alternative<TimelineDirectory>(packet)) directory_ = packet;
    return bytes;
  }

 private:
  Encoder encoder_;
  std::optional<Packet> directory_;
};

}  // namespace pipecheck::trace
