// Finds the arrows from an inference to its work on other tracks: one to the first slice on each.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <utility>

#include "recording/export/tracks.h"

namespace pipecheck::recording {

struct Arrow {
  struct End {
    std::uint32_t tid = 0;
    std::uint64_t time = 0;
  };

  std::uint32_t pid = 0;
  End from{};
  End to{};
};

class Arrows {
 public:
  explicit Arrows(std::function<void(const Arrow&)> draw) : draw_(std::move(draw)) {}

  // An inference and its children may come in any order, within a few thousand other inferences.
  void OnDrawn(const Bar& bar, std::uint32_t tid);
  void Finish();

 private:
  struct Inference {
    std::uint32_t pid = 0;
    std::optional<Arrow::End> start{};
    std::map<std::uint32_t, std::uint64_t> work{};  // The earliest start on each track.
  };

  void DrawOldest();

  std::function<void(const Arrow&)> draw_;
  std::map<EntityKey, Inference> inferences_;
  std::deque<EntityKey> by_age_;
};

}  // namespace pipecheck::recording
