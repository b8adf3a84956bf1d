// Which of the GUIDs that a target counts up have been declared, in bounded memory.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <vector>

#include "pipecheck/wire/timeline.h"

namespace pipecheck::recording {

class GuidRuns {
 public:
  // GUIDs that are missing between two events.
  struct Gap {
    std::uint64_t missing = 0;
    std::uint64_t from = 0;
    std::uint64_t to = 0;
  };

  // Gaps of fewer GUIDs are left out.
  explicit GuidRuns(std::uint64_t smallest_gap) : smallest_gap_(smallest_gap) {}
  GuidRuns(const GuidRuns&) = delete;
  GuidRuns& operator=(const GuidRuns&) = delete;

  void Declare(Guid guid) {
    if (current_ != nullptr && guid == current_->end && guid + 1 < next_begin_) {
      ++current_->end;
    } else {
      DeclareElsewhere(guid);
    }
  }
  void DeclareEvent(const Event& event);
  // Whatever is missing around this GUID, up to the nearest events, is no gap.
  void Excuse(Guid guid);

  bool IsDeclared(Guid guid) const;
  // In the order of their GUIDs.
  std::vector<Gap> Gaps() const;

 private:
  struct Run {
    Guid end = 0;
    std::uint64_t first_time = std::numeric_limits<std::uint64_t>::max();
    std::uint64_t last_time = 0;  // 0 without an event.
    bool excused = false;
  };
  // What the runs so far come to, going upwards.
  struct Tally {
    std::vector<Gap> gaps{};
    Gap open{};
    Guid end = 0;
    bool excused = false;
  };

  void DeclareElsewhere(Guid guid);
  void Fold(Guid begin, const Run& run, Tally& tally) const;

  std::uint64_t smallest_gap_;
  std::map<Guid, Run> runs_;  // By their first GUID.
  Run* current_ = nullptr;    // It has the GUID that was declared last.
  Guid current_begin_ = 0;
  Guid next_begin_ = 0;
  Tally forgotten_;  // The lowest runs.
};

}  // namespace pipecheck::recording
