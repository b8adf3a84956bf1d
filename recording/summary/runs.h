// The times of something that runs again and again.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "recording/summary/durations.h"

namespace pipecheck::recording {

struct Run {
  std::uint64_t start = 0;
  std::uint64_t duration = 0;
  std::uint64_t inference = 0;  // Its number, or that of the inference that it is part of.
};

// The earliest fill caches and allocate memory, so they are set apart. They may come in any order.
class Runs {
 public:
  // Gives the run that has joined the later ones.
  std::optional<Run> Add(Run run, std::size_t warmup) {
    all_.Add(static_cast<double>(run.duration));
    if (!first_ || run.start < first_->start) first_ = run;
    if (warmup_.size() < warmup || (warmup > 0 && run.start < warmup_.front().start)) {
      warmup_.push_back(run);
      std::ranges::push_heap(warmup_, {}, &Run::start);
      if (warmup_.size() <= warmup) return std::nullopt;
      std::ranges::pop_heap(warmup_, {}, &Run::start);
      run = warmup_.back();
      warmup_.pop_back();
    }
    later_.Add(run.duration);
    if (!worst_ || run.duration > worst_->duration) worst_ = run;
    return run;
  }

  const Tally& all() const { return all_; }
  const std::optional<Run>& first() const { return first_; }
  const Durations& later() const { return later_; }
  const std::optional<Run>& worst() const { return worst_; }  // Of the later ones.

 private:
  Tally all_;
  std::optional<Run> first_;
  std::optional<Run> worst_;
  std::vector<Run> warmup_;  // A heap, with the latest on top.
  Durations later_;
};

}  // namespace pipecheck::recording
