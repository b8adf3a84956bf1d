// Tells a leak from a pool or a cache: a leak goes on growing in the second half of a long run.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "conformance/model/moment.h"
#include "process/subject/subject.h"

namespace pipecheck::conformance {

class Growth {
 public:
  void Add(const process::Usage& usage) { samples_.push_back(usage); }
  bool CanTell() const { return samples_.size() >= tolerance::kGrowthSamples; }
  // QEMU 7.2 keeps about 280 KiB of each thread that has ended. The first sample decides, since a
  // large leak could come to look like a sanitizer's shadow.
  bool CanTellMemory() const { return CanTell() && !samples_.front().under_tool; }
  // `now` is the usage once all those sessions have ended.
  std::vector<Overdue> Leaks(const process::Usage& now) const;
  // Whether memory grows so steadily that more passes over the sessions would make it a leak.
  bool NeedsMoreSessions(const process::Usage& now) const;

 private:
  std::int64_t sessions() const;
  // The smaller of its gains in the two halves of the run.
  std::int64_t Gain(std::int64_t process::Usage::*figure, const process::Usage& now) const;

  std::vector<process::Usage> samples_;
};

}  // namespace pipecheck::conformance
