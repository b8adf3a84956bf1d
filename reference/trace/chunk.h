// A conversation as it happened: who wrote what, and when.
#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

#include "pipecheck/wire/bytes.h"

namespace pipecheck::trace {

// One write of ours or one read of the peer's bytes. Empty bytes mean that the sender hung up.
struct Chunk {
  Side sender = Side::kTarget;
  std::chrono::nanoseconds time{};  // Since the conversation began.
  Bytes bytes{};
  std::uint32_t connection = 0;  // Counts up from 0 when there are several.

  bool operator==(const Chunk&) const = default;
};

using Conversation = std::vector<Chunk>;

}  // namespace pipecheck::trace
