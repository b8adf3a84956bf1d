// Cuts a byte stream into packets, wherever its pieces happen to end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "pipecheck/wire/bytes.h"
#include "pipecheck/wire/defect.h"
#include "pipecheck/wire/packet_type.h"

namespace pipecheck {

// One packet, undecoded. Its views are valid until the framer is next used.
struct Frame {
  PacketType type{};              // Word 0 without its low 16 bits.
  std::uint16_t header_bits = 0;  // Those bits.
  std::optional<std::uint32_t> sequence{};
  ByteOrder order = kNativeOrder;
  std::uint64_t offset = 0;  // Of the header, from the start of the stream.
  ByteView bytes{};          // The whole packet.
  ByteView body{};

  std::uint64_t body_offset() const { return offset + bytes.size() - body.size(); }
};

//   framer.Feed(bytes);
//   while (auto frame = framer.Next()) Use(*frame);
//
// A packet that lies whole in one piece is never copied. Memory grows with the bytes that have
// arrived, not with the length that a header claims.
class Framer {
 public:
  // Without an order, the framer learns it: from each metadata packet's magic, and before any
  // metadata from the first header.
  explicit Framer(std::optional<ByteOrder> order = std::nullopt,
                  std::size_t max_body_size = kMaxBodySize);

  // `bytes` must stay valid, and Feed must not be called again, until Next returns nothing.
  void Feed(ByteView bytes);
  std::optional<Frame> Next();

  // Set once a header claims more than the limit. All later input is ignored.
  const std::optional<Defect>& refusal() const { return refusal_; }
  // A kCutOff defect if the input so far ends inside a packet.
  std::optional<Defect> Unfinished() const;
  // The bytes of that packet so far, or the header that was refused. Valid once Next has returned
  // nothing.
  ByteView partial() const { return release_ ? ByteView{} : ByteView{partial_}; }

  std::optional<ByteOrder> order() const { return order_; }
  // Fixes the order from here on.
  void set_order(ByteOrder order);

 private:
  // The size of the packet that starts `bytes`, or how many bytes are needed to tell.
  std::size_t Measure(ByteView bytes);
  void LearnOrder(ByteView bytes);
  Frame Take(ByteView packet);

  std::optional<ByteOrder> order_;
  bool learns_;
  std::size_t max_body_size_;
  ByteView input_;
  Bytes partial_;
  bool release_ = false;  // partial_ holds the last frame returned.
  std::uint64_t offset_ = 0;
  std::optional<Defect> refusal_;
};

}  // namespace pipecheck
