// A time limit that stands still while this process is frozen, as a CPU quota or Ctrl-Z does.
#pragma once

#include <algorithm>
#include <utility>

#include "pipecheck/transport/clock.h"

namespace pipecheck::process {

class Countdown {
 public:
  // Ask at least this often.
  static constexpr Duration kGlance = std::chrono::milliseconds(50);

  explicit Countdown(Duration limit) : left_(limit) {}

  Duration Left() {
    const TimePoint now = SystemClock().Now();
    left_ -= std::min(now - std::exchange(asked_, now), 5 * kGlance);
    return std::max(left_, Duration::zero());
  }
  bool Over() { return Left() == Duration::zero(); }

 private:
  Duration left_;
  TimePoint asked_ = SystemClock().Now();
};

}  // namespace pipecheck::process
