// A time as the wire carries it.
#pragma once

#include <cstdint>

#include "pipecheck/transport/clock.h"

namespace pipecheck::target {

constexpr std::uint64_t ToTimestamp(TimePoint time) {
  return static_cast<std::uint64_t>(time.time_since_epoch().count());
}

}  // namespace pipecheck::target
