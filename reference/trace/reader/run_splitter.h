// Finds where one run ends and the next begins, in traces that were joined with cat.
//
// A run begins with stream metadata. But a target may repeat that at any time, and in containers
// every run has the same pid, so metadata begins a run only if one of these holds:
//   - It differs from the run's.
//   - The run is past its handshake, and the next other packet is a counter directory.
//   - It lies inside a packet, because the run before it was cut off.
//   - The trace has times, and they start again.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>

#include "reference/trace/assembler.h"

namespace pipecheck::trace {

// Passes all bytes on in their order, with a hang-up of the target before each further run.
// Without times, it looks only at a trace of one target's bytes alone.
class RunSplitter {
 public:
  explicit RunSplitter(const PieceSink& sink) : sink_(sink) {}

  void Feed(const Piece& piece);
  // Passes on what was held back for a decision.
  void Finish();

 private:
  void FollowTimes(const Piece& piece);
  // Gives how many of the bytes it has passed on.
  std::size_t Split(ByteView bytes);
  // For bytes that start with metadata. Nothing if more must come to tell.
  std::optional<bool> BeginsRun(ByteView bytes, ByteOrder order) const;
  void Pass(ByteView bytes);

  const PieceSink& sink_;
  std::map<std::uint32_t, std::chrono::nanoseconds> times_;  // The last, of each open connection.
  bool follows_packets_ = true;
  std::optional<std::uint32_t> connection_;
  Bytes held_;
  Bytes metadata_;  // Of this run.
  ByteOrder order_ = kNativeOrder;
  bool past_handshake_ = false;
  std::uint64_t left_ = 0;  // Of the packet that has begun.
};

}  // namespace pipecheck::trace
