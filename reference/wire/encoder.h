// Packets to bytes, for one direction of one connection.
#pragma once

#include <optional>

#include "pipecheck/wire/bytes.h"
#include "pipecheck/wire/packet.h"
#include "pipecheck/wire/timeline_schema.h"
#include "reference/wire/layout.h"

namespace pipecheck {

// Writes what it is given, valid or not. Messages follow the last timeline directory encoded, or
// the standard one before that. Throws std::invalid_argument, leaving `out` as it was, for a value
// that the format can't hold: a 65,536th record, a period over 32 bits, an undeclared message,
// a body over kMaxBodySize.
class Encoder {
 public:
  explicit Encoder(ByteOrder order = kNativeOrder) : order_(order) {}

  void Append(const Packet& packet, Bytes& out, const Layout& layout = {});
  Bytes Encode(const Packet& packet, const Layout& layout = {});

  ByteOrder order() const { return order_; }

 private:
  void AppendBody(const Packet& packet, const Layout& layout, Bytes& out);

  ByteOrder order_;
  std::optional<TimelineSchema> schema_;
};

}  // namespace pipecheck
