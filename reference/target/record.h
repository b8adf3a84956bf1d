// What a recording thread leaves for the sender. fast_path.h has the slots, and three of the kinds.
//
//   a head:   | source: 4 bits | kind: 4 bits | GUID: 56 bits |
//
//   kind        GUID     value       next slots
//   kEnd        entity   time
//   kBegin      type     time
//   kTied       type     time        execution_of, parent
//   kEvent      entity   time        class, nothing
//   kLink       head     tail        relationship type, attribute
//   kProperty   entity   key, or 0   the key's size, the value's size; then both texts
//   kDeclare    scope    nothing
#pragma once

#include <cstddef>
#include <cstdint>

#include "pipecheck/target/fast_path.h"
#include "pipecheck/wire/timeline.h"

namespace pipecheck::target {

using Slot = pipecheck_slot;

enum class RecordKind : std::uint8_t { kEnd, kBegin, kTied, kEvent, kLink, kProperty, kDeclare };

enum class TimeSource : std::uint8_t {
  kProcessor,  // The processor's counter.
  kRaw,        // CLOCK_MONOTONIC_RAW.
  kProgram,    // A time that the program gave, or one of its own clock.
};

struct Stamp {
  TimeSource source = TimeSource::kProcessor;
  std::uint64_t value = 0;
};

constexpr std::uint64_t HeadOf(TimeSource source) {
  return std::uint64_t{static_cast<std::uint8_t>(source)} << 60;
}
constexpr std::uint64_t HeadOf(RecordKind kind, Guid guid, TimeSource source = {}) {
  return HeadOf(source) | std::uint64_t{static_cast<std::uint8_t>(kind)} << 56 | guid;
}
constexpr RecordKind KindOf(const Slot& slot) {
  return static_cast<RecordKind>(slot.head >> 56 & 15);
}
constexpr Guid GuidOf(const Slot& slot) { return slot.head & UINT64_MAX >> 8; }
constexpr Stamp StampOf(const Slot& slot) {
  return {static_cast<TimeSource>(slot.head >> 60), slot.value};
}
constexpr std::size_t SlotsFor(std::size_t bytes) {
  return (bytes + sizeof(Slot) - 1) / sizeof(Slot);
}

static_assert(HeadOf(RecordKind::kEnd, 0) == 0 &&
              HeadOf(RecordKind::kBegin, 0) == PIPECHECK_BEGIN &&
              HeadOf(RecordKind::kTied, 0) == PIPECHECK_TIED);

}  // namespace pipecheck::target
