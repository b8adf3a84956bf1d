// Options made ready for use.
#pragma once

#include <chrono>

#include "pipecheck/target/options.h"

namespace pipecheck::target {

// Longer than anyone waits, and safe to add to a time.
inline constexpr Duration kNever = std::chrono::hours(24 * 365);

// Moves each number into its range, and fills in the clock and the process name.
ProfilerOptions Settle(ProfilerOptions options);

}  // namespace pipecheck::target
