// Judges a target's process from looks at it: what it holds, and what its threads do. It has no
// I/O.
#pragma once

#include <vector>

#include "conformance/model/moment.h"
#include "conformance/walk/step.h"
#include "process/subject/subject.h"

namespace pipecheck::conformance {

// What the threads did in one pause.
struct Busyness {
  std::int64_t spinners = 0;
  // Those that also sleep now and then, as on a lock that another thread takes.
  std::int64_t nappers = 0;
  Duration longest_run{};  // Of any thread, on average between two sleeps. Load does not change it.
  Duration most_running{};
};

class Health {
 public:
  explicit Health(Findings& findings) : findings_(findings) {}

  // `since` is what the walk has been doing since the look before.
  void Look(LookStep::Since since, process::Usage usage, TimePoint now);
  // Whether such a look would come too soon: a thread seems to spin, but has hardly had a
  // processor, and so may still be working on the last commands.
  bool MaySpinOrWork(LookStep::Since since, const process::Usage& usage, TimePoint now) const;
  // At the end of a walk.
  void Finish();

 private:
  struct Sample {
    LookStep::Since since;
    process::Usage usage;
    TimePoint time;
  };

  Busyness BusynessBefore(std::size_t look) const;
  bool SpinsUnlikeAnyCapture(const Busyness& busy) const;
  void JudgeGrowth();
  void JudgeRest();

  Findings& findings_;
  std::vector<Sample> samples_;
};

// Summed over its threads, from one look to a later one.
process::ThreadActivity ActivityBetween(const process::Usage& before, const process::Usage& after);

}  // namespace pipecheck::conformance
