// Decides which slices can be drawn on their thread's track, where a viewer needs them to nest.
// One lies inside another only if its links make it a descendant of that.
//
// Slices come roughly as they end. They are held back, and decided in batches. Of those already
// drawn, a track remembers only the stretches of time that they cover. So a slice that comes more
// than kHeld slices late, and begins or ends inside such a stretch, is set apart to be safe.
//
// Of slices that share a start, Perfetto takes the first in the file for the outer one. So the
// first child of a parent that has not come yet waits for it, however long that takes.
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

enum class Shape : std::uint8_t {
  kInstant,
  kNested,
  kApart,    // In a lane beside its track.
  kLasting,  // It belongs to no thread.
};

using EntityKey = std::pair<std::size_t, Guid>;  // With its session.

// A slice as it is drawn.
struct Bar {
  std::uint32_t pid = 0;
  std::uint32_t tid = 0;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::size_t session = 0;
  Guid entity = 0;
  std::optional<Guid> parent{};
  Shape shape = Shape::kNested;
  bool is_inference = false;
  bool in_inference = false;  // That is its parent.
  std::string text{};

  EntityKey key() const { return {session, entity}; }
  std::optional<EntityKey> parent_key() const {
    return parent ? std::optional(EntityKey{session, *parent}) : std::nullopt;
  }
};

class Tracks {
 public:
  static constexpr std::size_t kHeld = 4096;

  // Bars are drawn roughly as they came, but of those that share a start the outer one goes first.
  // A bar that can't nest has become kApart.
  explicit Tracks(std::function<void(const Bar&)> draw) : draw_(std::move(draw)) {}

  void Add(Bar bar);
  void Finish();

 private:
  class Family;
  struct Stretch {
    std::uint64_t end = 0;
    std::optional<EntityKey> parent{};
  };
  // Bars that share a start, the outermost first.
  struct Waiting {
    std::optional<EntityKey> parent{};  // Of the outermost.
    std::vector<Bar> bars{};
    std::ptrdiff_t fresh = 0;  // So many at the front are of this batch.
  };
  struct Track {
    std::map<std::uint64_t, Stretch> drawn;    // By start. They don't overlap.
    std::map<std::uint64_t, Waiting> waiting;  // By start.

    bool Covers(std::uint64_t time) const;
    bool IsLate(const Bar& bar) const;
    bool EnclosesAStranger(const Bar& bar, Family& family) const;
    // Gives the outermost of those that stay on the track.
    std::vector<Bar*> Nest(std::span<Bar*> bars) const;
    void Remember(const Bar& outermost, bool more_to_come);
  };

  // Decides the oldest `count` bars, and all that end no later than one of them on the same track.
  void Release(std::size_t count, bool more_to_come);
  void DrawOrWait(Bar& bar);
  void EndWaits(Track& track, bool all);

  std::function<void(const Bar&)> draw_;
  std::vector<Bar> held_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Track> tracks_;
};

}  // namespace pipecheck::recording
