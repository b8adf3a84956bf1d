// Judges a target's process from looks at it: what it holds, and what its threads do. It has no
// I/O.
#pragma once

#include <vector>

#include "conformance/model/moment.h"
#include "conformance/walk/step.h"
#include "process/subject/subject.h"

namespace pipecheck::conformance {

class Health {
 public:
  explicit Health(Findings& findings) : findings_(findings) {}

  // `since` is what the walk has been doing since the look before.
  void Look(LookStep::Since since, process::Usage usage, TimePoint now);
  // At the end of a walk.
  void Finish();

 private:
  struct Sample {
    LookStep::Since since;
    process::Usage usage;
    TimePoint time;
  };

  void JudgeGrowth();
  void JudgeRest();

  Findings& findings_;
  std::vector<Sample> samples_;
};

// Summed over its threads, from one look to a later one.
process::ThreadActivity ActivityBetween(const process::Usage& before, const process::Usage& after);

}  // namespace pipecheck::conformance
