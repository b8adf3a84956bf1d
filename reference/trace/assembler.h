// Records to pieces: the inverse of Dissector.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>

#include "reference/trace/record.h"
#include "reference/trace/stream_encoder.h"
#include "reference/wire/decoder.h"

namespace pipecheck::trace {

// A piece's bytes are valid during the call.
using PieceSink = std::function<void(const Piece&)>;

// A record with no sender is from the side that sends its type, or else from the last sender.
// Until a record gives one, the byte order is the target's, or else little-endian.
class Assembler {
 public:
  // Throws std::invalid_argument for a record that the wire can't hold.
  void Add(const Record& record, const PieceSink& sink);

 private:
  struct Stream {
    explicit Stream(Side sender) : decoder(sender) {}

    Decoder decoder;
    StreamEncoder encoder;
    std::optional<ByteOrder> order;
  };

  Stream& StreamOf(std::uint32_t connection, Side sender);
  Bytes Encode(const Record& record, const Packet& packet);

  std::map<std::uint32_t, std::array<Stream, 2>> streams_;  // By connection and sender.
  std::set<std::uint32_t> ended_;  // Those of them on which a side has hung up.
  std::uint64_t forgotten_ = 0;
  Side sender_ = Side::kTarget;
};

}  // namespace pipecheck::trace
