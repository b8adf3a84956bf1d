// Decides which slices can be drawn on their thread's track, where a viewer needs them to nest.
//
// Slices come roughly as they end. They are held back, and decided in batches. Of those already
// drawn, a track remembers only the stretches of time that they cover. So a slice that comes more
// than kHeld slices late, and begins or ends inside such a stretch, is set apart to be safe.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "pipecheck/wire/timeline.h"

namespace pipecheck::recording {

enum class Shape : std::uint8_t { kInstant, kNested, kApart };

// A slice as it is drawn.
struct Bar {
  std::uint32_t pid = 0;
  std::uint32_t tid = 0;
  std::uint32_t end_tid = 0;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::size_t session = 0;
  Guid entity = 0;
  std::optional<Guid> parent{};
  Shape shape = Shape::kNested;
  std::string text{};
};

class Tracks {
 public:
  static constexpr std::size_t kHeld = 4096;

  // Bars are drawn in the order in which they came, but of those that share a start the outer one
  // goes first. A bar that can't nest has become kApart.
  explicit Tracks(std::function<void(const Bar&)> draw) : draw_(std::move(draw)) {}

  void Add(Bar bar);
  void Finish() { Release(held_.size()); }

 private:
  // Ends by starts. They don't overlap.
  using Stretches = std::map<std::uint64_t, std::uint64_t>;

  // Draws the oldest `count` bars, and all that end no later than one of them on the same track.
  void Release(std::size_t count);
  static void Nest(std::span<Bar*> bars, Stretches& drawn);

  std::function<void(const Bar&)> draw_;
  std::vector<Bar> held_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Stretches> drawn_;
};

}  // namespace pipecheck::recording
