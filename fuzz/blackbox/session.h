// A fuzzing session: what we send to the program, in a form that can be shrunk.
#pragma once

#include <chrono>
#include <cstddef>
#include <set>
#include <vector>

#include "conformance/rules/rule.h"
#include "pipecheck/wire/bytes.h"
#include "reference/trace/chunk.h"

namespace pipecheck::blackbox {

using RuleSet = std::set<const conformance::Rule*>;

// One packet, valid or not, or a hang-up.
struct Move {
  Bytes bytes{};                    // Empty for a hang-up.
  std::vector<std::size_t> cuts{};  // Where a write ends inside it, in ascending order.
  std::chrono::milliseconds pause{};
  bool joined = false;     // It shares a write with the move before, unless it has a pause.
  bool handshake = false;  // Shrinking keeps it.

  bool operator==(const Move&) const = default;
};

struct Session {
  Side program = Side::kTarget;
  ByteOrder order = kNativeOrder;
  std::vector<Move> moves{};

  // For Replay. It holds our side only.
  trace::Conversation Script() const;
  // Writes and hang-ups, other than one for the handshake.
  std::size_t Steps() const;
  // Whether it puts one of these rules to the test.
  bool Provokes(const RuleSet& rules) const;

  bool operator==(const Session&) const = default;
};

}  // namespace pipecheck::blackbox
