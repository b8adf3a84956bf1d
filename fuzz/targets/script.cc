#include "fuzz/targets/script.h"

#include <numeric>

#include "pipecheck/wire/framer.h"

namespace pipecheck::fuzz {

void Play(ByteView input, const std::function<void(PacketType, ByteView)>& send,
          const std::function<void(Steps&)>& step) {
  Framer framer;
  framer.Feed(input);
  PacketType type{};
  std::size_t done = 0;
  while (const auto frame = framer.Next()) {
    done += frame->bytes.size();
    if (FamilyOf(frame->type) != kStepFamily) {
      send(type = frame->type, frame->bytes);
      continue;
    }
    for (Steps steps(frame->body); !steps.empty();) step(steps);
  }
  if (done < input.size()) send(type, input.subspan(done));
}

void InPieces(ByteView bytes, std::size_t size, const std::function<void(ByteView)>& take) {
  while (!bytes.empty()) {
    const ByteView piece = size == 0 ? bytes : bytes.first(std::min(size, bytes.size()));
    take(Bytes(piece.begin(), piece.end()));
    bytes = bytes.subspan(piece.size());
  }
}

std::size_t PieceSizeFor(ByteView input) {
  return 1 + std::accumulate(input.begin(), input.end(), std::size_t{0}) % 32;
}

}  // namespace pipecheck::fuzz
