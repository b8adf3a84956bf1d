// Helpers shared by wire's tests.
#pragma once

#include <initializer_list>
#include <vector>

#include <gmock/gmock.h>

#include "reference/wire/decoder.h"
#include "reference/wire/encoder.h"

namespace pipecheck::wire {

struct Decoded {
  std::vector<Packet> packets{};
  std::vector<Layout> layouts{};
  Defects defects{};

  bool operator==(const Decoded&) const = default;
};

// Feeds `bytes` in pieces of the given sizes, which repeat.
inline Decoded DecodeAll(ByteView bytes, Side sender = Side::kTarget,
                         const std::vector<std::size_t>& pieces = {1 << 30}) {
  Decoded decoded;
  Framer framer;
  Decoder decoder(sender);
  for (std::size_t i = 0; !bytes.empty(); ++i) {
    const ByteView view = bytes.first(std::min(pieces[i % pieces.size()], bytes.size()));
    const Bytes piece(view.begin(), view.end());
    bytes = bytes.subspan(piece.size());
    framer.Feed(piece);
    while (const auto frame = framer.Next()) {
      decoded.packets.push_back(
          decoder.Decode(*frame, decoded.defects, &decoded.layouts.emplace_back()));
    }
  }
  if (framer.refusal()) decoded.defects.push_back(*framer.refusal());
  if (const auto cut = framer.Unfinished()) decoded.defects.push_back(*cut);
  return decoded;
}

inline Bytes EncodeAll(const std::vector<Packet>& packets, ByteOrder order = ByteOrder::kLittle,
                       const Layout& layout = {}) {
  Bytes bytes;
  Encoder encoder(order);
  for (const Packet& packet : packets) encoder.Append(packet, bytes, layout);
  return bytes;
}

// Overwrites the little-endian word at a stream offset.
inline Bytes WithWord(Bytes bytes, std::size_t at, std::uint32_t word) {
  Store(&bytes.at(at), word, ByteOrder::kLittle);
  return bytes;
}

inline auto IsDefect(DefectKind kind, std::uint64_t offset, const std::string& hint = "") {
  return testing::AllOf(testing::Field("kind", &Defect::kind, kind),
                        testing::Field("offset", &Defect::offset, offset),
                        testing::Field("hint", &Defect::hint, testing::HasSubstr(hint)));
}

inline void ExpectOnlyDefect(const Bytes& bytes, DefectKind kind, std::uint64_t offset,
                             const std::string& hint = "") {
  EXPECT_THAT(DecodeAll(bytes).defects, testing::ElementsAre(IsDefect(kind, offset, hint)));
}

}  // namespace pipecheck::wire
