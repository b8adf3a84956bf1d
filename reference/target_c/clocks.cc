#include "reference/target/wire_clock.h"
#include "reference/target_c/boundary.h"

using namespace pipecheck::target_c;

pipecheck_status pipecheck_add_clock(pipecheck_profiler* profiler, double hz, uint32_t bits,
                                     pipecheck_clock** clock) {
  return Guard([&] {
    Need(clock, "clock") = nullptr;
    auto& self = Need(profiler, "profiler");
    return Keep(self.clocks, *clock, [&] { return self.profiler.AddClock({hz, bits}); });
  });
}

void pipecheck_clock_sync(pipecheck_clock* clock, uint64_t ticks, uint64_t time) {
  if (clock != nullptr) clock->Sync(ticks, ToTime(time));
}

uint64_t pipecheck_clock_time(pipecheck_clock* clock, uint64_t ticks) {
  return clock != nullptr ? pipecheck::target::ToTimestamp(clock->ToTime(ticks)) : PIPECHECK_NOW;
}
