#include "reference/target/processor_clock.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <string_view>

#include "reference/transport/descriptor.h"

namespace pipecheck::target {

bool KernelUsesProcessorCounter() {
#if defined(__x86_64__)
  constexpr std::string_view kCounter = "tsc\n";
#elif defined(__aarch64__)
  constexpr std::string_view kCounter = "arch_sys_counter\n";
#else
  constexpr std::string_view kCounter;
#endif
  const transport::Descriptor file(open(
      "/sys/devices/system/clocksource/clocksource0/current_clocksource", O_RDONLY | O_CLOEXEC));
  std::array<char, 32> name{};
  const ssize_t size = file ? read(file.get(), name.data(), name.size()) : 0;
  return size > 0 && std::string_view(name.data(), static_cast<std::size_t>(size)) == kCounter;
}

ProcessorClock::ProcessorClock()
    : scale_({.baseline = std::chrono::milliseconds(1),
              .noise = std::chrono::microseconds(10),
              .drift = 0.001}) {}

void ProcessorClock::Add(const ClockPair& pair) {
  const auto ticks = static_cast<std::uint64_t>(pair.ticks);
  const auto shifted = [&] {
    return ClockPair{static_cast<std::int64_t>(ticks + shift_), pair.time};
  };
  if (!scale_.empty() && scale_.Leaps(shifted())) {
    earlier_shift_ = shift_;
    shift_ = static_cast<std::uint64_t>(scale_.TicksAt(pair.time)) - ticks;
    era_start_ = static_cast<std::uint64_t>(scale_.latest().ticks) - shift_;
    scale_.Restart();  // Another machine's counter may have another rate.
  }
  era_length_ = ticks - era_start_;
  scale_.Add(shifted());
}

}  // namespace pipecheck::target
