// Frames tile the stream, keep to the limit, and are the same however the stream is cut.
#include <vector>

#include "fuzz/targets/script.h"
#include "fuzz/targets/targets.h"
#include "pipecheck/wire/framer.h"

namespace pipecheck::fuzz {
namespace {

struct Framed {
  struct Header {
    PacketType type;
    std::uint16_t bits;
    std::optional<std::uint32_t> sequence;
    ByteOrder order;
    std::uint64_t body_offset;
    std::size_t body_size;

    bool operator==(const Header&) const = default;
  };

  std::vector<Header> headers{};
  std::optional<Defect> refusal{};
  std::optional<Defect> unfinished{};

  bool operator==(const Framed&) const = default;
};

Framed FrameInPieces(Framer framer, std::size_t limit, ByteView stream, std::size_t piece_size) {
  Framed framed;
  ByteView rest = stream;
  const auto comes_next = [&](ByteView bytes) { return AsText(rest).starts_with(AsText(bytes)); };
  InPieces(stream, piece_size, [&](ByteView piece) {
    framer.Feed(piece);
    while (const auto frame = framer.Next()) {
      Require(frame->offset == stream.size() - rest.size() && comes_next(frame->bytes),
              "a frame is the next bytes of the stream");
      Require(frame->body.size() <= limit, "no body is over the limit");
      rest = rest.subspan(frame->bytes.size());
      framed.headers.push_back({frame->type, frame->header_bits, frame->sequence, frame->order,
                                frame->body_offset(), frame->body.size()});
    }
  });
  framed.refusal = framer.refusal();
  framed.unfinished = framer.Unfinished();
  Require(comes_next(framer.partial()) &&
              framer.partial().size() == (framed.refusal ? kHeaderSize : rest.size()),
          "the framer holds what is left, or the header that it refused");
  Require(rest.empty() != (framed.refusal || framed.unfinished), "bytes left over are reported");
  return framed;
}

}  // namespace

void FuzzFraming(ByteView input) {
  const std::size_t piece_size = PieceSizeFor(input);
  const auto compare = [&](const Framer& framer, std::size_t limit) {
    Require(
        FrameInPieces(framer, limit, input, 0) == FrameInPieces(framer, limit, input, piece_size),
        "any split of a stream gives the same frames");
  };
  compare(Framer(), kMaxBodySize);
  constexpr std::size_t kLowLimit = 200;
  Framer strict(std::nullopt, kLowLimit);
  if (input.size() % 3 != 0) strict.set_order(static_cast<ByteOrder>(input.size() % 2));
  compare(strict, kLowLimit);
}

}  // namespace pipecheck::fuzz
