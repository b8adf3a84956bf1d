// The processor's counter: rdtsc on x86-64, cntvct_el0 on 64-bit Arm. Where it is the kernel's
// clock source, it is the same on all cores, and CLOCK_MONOTONIC_RAW is a straight line in it,
// except across a suspend or the migration of a virtual machine.
#pragma once

#include <cstdint>

#include "pipecheck/target/fast_path.h"
#include "reference/target/tick_scale.h"

namespace pipecheck::target {

// False too if that can't be found out.
bool KernelUsesProcessorCounter();

// Unlike the inline path's, this reading waits for the instructions before it. So it is later than
// any reading by another thread that this one has heard from.
inline std::uint64_t ReadTicksInOrder() {
#ifdef __x86_64__
  __asm__ __volatile__("lfence" ::: "memory");
#endif
  return pipecheck_read_ticks();
}

// Turns ticks into CLOCK_MONOTONIC_RAW. One call at a time.
class ProcessorClock {
 public:
  ProcessorClock();

  void Add(const ClockPair& pair);
  // For ticks that were read between the first pair and the latest.
  TimePoint ToTime(std::uint64_t ticks) const {
    const std::uint64_t shift = ticks - era_start_ <= era_length_ ? shift_ : earlier_shift_;
    const auto steady = static_cast<std::int64_t>(ticks + shift);
    return scale_.ToTime(steady < scale_.latest().ticks ? steady : scale_.latest().ticks);
  }

 private:
  TickScale scale_;
  // The scale sees a counter that never leaps: the real one, plus a shift that changes at each
  // leap. The era is the range of the real one since the last leap.
  std::uint64_t shift_ = 0;
  std::uint64_t earlier_shift_ = 0;
  std::uint64_t era_start_ = 0;
  std::uint64_t era_length_ = 0;
};

}  // namespace pipecheck::target
