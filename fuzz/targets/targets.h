// The fuzz targets. Each takes any bytes, and throws Violation if a promise of the code is broken.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

#include "pipecheck/wire/bytes.h"

namespace pipecheck::fuzz {

struct Violation : std::logic_error {
  using std::logic_error::logic_error;
};

inline void Require(bool holds, const char* promise) {
  if (!holds) throw Violation(promise);
}

void FuzzFraming(ByteView input);
void FuzzPackets(ByteView input);
void FuzzTimeline(ByteView input);
void FuzzMonitor(ByteView input);
void FuzzTargetSession(ByteView input);
void FuzzHostSession(ByteView input);
void FuzzTrace(ByteView input);
void FuzzExport(ByteView input);
void FuzzReports(ByteView input);
void FuzzScenario(ByteView input);

struct Target {
  std::string_view name;
  void (*run)(ByteView input);
  // A run, oracles included, may hold `base_memory + memory_per_byte * size` bytes of heap.
  std::size_t base_memory;
  std::size_t memory_per_byte;
};

inline constexpr std::size_t kMiB = std::size_t{1} << 20;

// A claimed length costs nothing. A table over all 65,536 uids costs up to a few MiB. Only a line
// of JSON can ask for the largest body, and a scenario for that and for repeats.
inline constexpr Target kTargets[] = {
    {"framing", FuzzFraming, 4096, 64},
    {"packets", FuzzPackets, kMiB, 1024},
    {"timeline", FuzzTimeline, kMiB / 4, 256},
    {"monitor", FuzzMonitor, 16 * kMiB, 512},
    {"target_session", FuzzTargetSession, 32 * kMiB, 512},
    {"host_session", FuzzHostSession, 16 * kMiB, 512},
    {"trace", FuzzTrace, 96 * kMiB, 2048},
    {"export", FuzzExport, 4 * kMiB, 2048},
    {"reports", FuzzReports, 4 * kMiB, 1024},
    {"scenario", FuzzScenario, 192 * kMiB, 2048},
};

}  // namespace pipecheck::fuzz
