// How a target tells its host that it has dropped data. The protocol has no packet for that, and
// gator hangs up on a type that it does not know. So a report is a timeline label that nothing
// refers to, alone in its packet:
//
//   pipecheck.loss records=1200 packets=0 captures=0 from=81500000000 to=81510000000
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "pipecheck/wire/timeline.h"

namespace pipecheck::wire {

// No report's packet is longer, so a reader that wants only reports can skip the others.
inline constexpr std::size_t kMaxLossReportSize = 256;

// What was dropped since the report before. One with no amounts promises that losses are reported.
struct LossReport {
  std::uint64_t records = 0;   // Of the timeline: an event, a link or a property.
  std::uint64_t packets = 0;   // Of the timeline, whole.
  std::uint64_t captures = 0;  // Of counters.
  std::uint64_t from = 0;      // It happened between these two timestamps.
  std::uint64_t to = 0;

  bool empty() const { return records == 0 && packets == 0 && captures == 0; }
  bool operator==(const LossReport&) const = default;
};

TimelineMessages ToMessages(const LossReport& report, Guid unused_guid);

// Nothing if the label is no report. Fields that it does not know are skipped.
std::optional<LossReport> ReadLossReport(std::string_view label);

}  // namespace pipecheck::wire
