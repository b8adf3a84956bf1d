// What a fake target declares and records. Neighbouring fields differ, so that a swap shows.
#pragma once

#include <cstdint>

#include "pipecheck/wire/packet.h"
#include "reference/wire/layout.h"

namespace pipecheck::conformance {

// Fake targets share it, because it must not matter. No process on Linux can have it.
inline constexpr std::uint32_t kUsualPid = 1 << 22;

Metadata SampleMetadata();

// Counters on one core each, with gaps between their uids.
CounterDirectory PlainDirectory();
// Devices, a set, several categories, and the lowest and highest uid.
CounterDirectory RichDirectory();
// Puts RichDirectory's parts where only their offsets lead.
Layout ShuffledRichLayout();
CounterDirectory LargeDirectory();
// It has none of PlainDirectory's names, and reuses one of its uids.
CounterDirectory OtherDirectory();
// One counter, on so many cores.
CounterDirectory ArrayDirectory(std::uint16_t cores);
// One counter, with this uid.
CounterDirectory ProbeDirectory(Uid uid);

// The well-known labels, a network with a layer, and one inference that ends at `now`.
TimelineMessages SampleTimeline(std::uint64_t now, std::uint64_t thread);

}  // namespace pipecheck::conformance
