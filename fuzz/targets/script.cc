#include "fuzz/targets/script.h"

#include <cstring>
#include <memory>
#include <numeric>

// Not every compiler comes with the sanitizers' headers.
#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size)
#define ASAN_UNPOISON_MEMORY_REGION(start, size)
#endif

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
  if (size == 0 || size > bytes.size()) size = bytes.size();
  if (size == 0) return;
  // An allocation for each piece would take most of the time. The sanitizer guards units of 8
  // bytes.
  const std::size_t stride = (size + 7) / 8 * 8 + 16;
  const std::size_t room = (bytes.size() / size + 1) * stride;
  const std::unique_ptr<std::uint8_t[]> copies(new std::uint8_t[room]);
  ASAN_POISON_MEMORY_REGION(copies.get(), room);
  for (std::uint8_t* copy = copies.get(); !bytes.empty(); copy += stride) {
    const std::size_t length = std::min(size, bytes.size());
    ASAN_UNPOISON_MEMORY_REGION(copy, length);
    std::memcpy(copy, bytes.data(), length);
    take({copy, length});
    ASAN_POISON_MEMORY_REGION(copy, stride);
    bytes = bytes.subspan(length);
  }
}

std::size_t PieceSizeFor(ByteView input) {
  return 1 + std::accumulate(input.begin(), input.end(), std::size_t{0}) % 32;
}

}  // namespace pipecheck::fuzz
