// A constant for each tolerance, such as tolerance::kAnswer, and what --timeout-scale makes of it.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string>

namespace pipecheck::conformance {

using namespace std::chrono_literals;

// A duration that the scale does not change.
using Fixed = std::chrono::nanoseconds;
using Count = std::int64_t;

// To run out of it is a failure. It is multiplied by the scale.
struct Timeout {
  std::chrono::nanoseconds usual;
};

// To watch for this long shows that nothing happens, so the scale only ever makes it longer.
struct Window {
  std::chrono::nanoseconds usual;
};

struct Ratio {
  constexpr Ratio(int above, int below) : numerator(above), denominator(below) {}

  template <typename Amount>
  constexpr Amount Of(Amount whole) const {
    return whole * numerator / denominator;
  }

  std::int32_t numerator;
  std::int32_t denominator;
};

namespace tolerance {
#define PIPECHECK_TOLERANCE_GROUP(title)
#define PIPECHECK_TOLERANCE(kind, name, value, reason) inline constexpr kind name{value};
#include "conformance/rules/tolerances.inc"
#undef PIPECHECK_TOLERANCE
#undef PIPECHECK_TOLERANCE_GROUP
}  // namespace tolerance

// The only way from a Timeout or a Window to a duration.
struct Patience {
  double scale = 1;
  Timeout answer = tolerance::kAnswer;

  std::chrono::nanoseconds operator()(Timeout timeout) const {
    return std::chrono::duration_cast<std::chrono::nanoseconds>(timeout.usual * scale);
  }
  std::chrono::nanoseconds operator()(Window window) const {
    return std::max(window.usual, (*this)(Timeout{window.usual}));
  }

  std::chrono::nanoseconds ForAnswer() const { return (*this)(answer); }
  // Until a command shows in what is sampled or recorded.
  std::chrono::nanoseconds ForEffect() const {
    return (*this)(tolerance::kPrompt) + (*this)(tolerance::kDelivery);
  }
};

// For the specification: one table for each group.
std::string TolerancesAsMarkdown();

}  // namespace pipecheck::conformance
