// How long a loop that polls should wait: briefly while targets come and go, longer when all is
// quiet.
#pragma once

#include <algorithm>
#include <chrono>

#include "pipecheck/transport/clock.h"

namespace pipecheck::recording {

inline Duration IdleWait(Duration idle_for) {
  return std::clamp<Duration>(idle_for / 4, std::chrono::microseconds(50),
                              std::chrono::milliseconds(5));
}

}  // namespace pipecheck::recording
