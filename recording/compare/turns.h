// Runs two programs in turn, until it is clear how they compare.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "recording/compare/comparison.h"

namespace pipecheck::recording {

enum class Contender : std::uint8_t { kBaseline, kNew };

struct Turns {
  // Nothing if there is no time left.
  std::function<std::optional<Summary>(Contender)> record{};
  std::function<void(std::size_t pairs, const Comparison&)> on_progress{};
  std::uint32_t seed = 0;
};

struct TurnsResult {
  Comparison comparison{};
  Summary last{};  // Of the new program.
  std::size_t pairs = 0;
  bool clear = false;  // More runs would not help.
};

// Of each two pairs, one begins with either program. Chance decides which, so that neither a drift
// nor a rhythm of the machine favours one side.
TurnsResult CompareInTurn(const Turns& turns, std::optional<double> max_slowdown);

}  // namespace pipecheck::recording
