// The input of a stateful target: a stream of packets, in which those of family 63 are not sent.
// Their bodies are steps for the harness, such as "let time pass" or "hang up". So every trace is
// an input, and the mutator moves steps among the packets.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "pipecheck/wire/packet_type.h"

namespace pipecheck::fuzz {

inline constexpr std::uint32_t kStepFamily = 63;

// Gives zeros once its bytes have run out.
class Steps {
 public:
  explicit Steps(ByteView bytes) : rest_(bytes) {}

  bool empty() const { return rest_.empty(); }

  std::uint8_t Byte() {
    const ByteView taken = Take(1);
    return taken.empty() ? 0 : taken[0];
  }
  std::size_t Below(std::size_t limit) { return Byte() % limit; }
  bool Flag() { return Below(2) == 1; }
  // From 1 ns to about 35 s.
  std::chrono::nanoseconds Delay() { return std::chrono::nanoseconds(1LL << Below(36)); }
  std::string Text() {
    const ByteView taken = Take(Below(12));
    return {taken.begin(), taken.end()};
  }

 private:
  ByteView Take(std::size_t size) {
    const ByteView taken = rest_.first(std::min(size, rest_.size()));
    rest_ = rest_.subspan(taken.size());
    return taken;
  }

  ByteView rest_;
};

// Bytes after the last whole packet are sent with that packet's type.
void Play(ByteView input, const std::function<void(PacketType, ByteView)>& send,
          const std::function<void(Steps&)>& step);

// Cuts `bytes` into pieces of `size`, or not at all for 0. Each is a copy that may be read only
// during the call, so the sanitizer sees a read past its end or a view that is kept.
void InPieces(ByteView bytes, std::size_t size, const std::function<void(ByteView)>& take);

// From 1 to 32. It depends on every byte, so that all sizes get their turn.
std::size_t PieceSizeFor(ByteView input);

inline std::string_view AsText(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace pipecheck::fuzz
