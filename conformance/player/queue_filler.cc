#include "conformance/player/queue_filler.h"

#include <cstdint>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "conformance/rules/rules.h"
#include "conformance/walk/requests.h"

namespace pipecheck::conformance {

void FillQueue(CaseRun& run, const TimelineLedger& ledger,
               const std::function<bool(const std::string&)>& request) {
  constexpr int kThreads = 4;
  constexpr int kEventsEach = 12'500;
  constexpr std::int64_t kBurst = std::int64_t{kThreads} * kEventsEach;
  const std::optional<std::string> entity = ledger.latest_entity();
  if (!entity) return;
  const std::optional<process::Usage> before = run.subject().CurrentUsage();
  std::int64_t kept = 0;
  bool full = false;
  while (!full && kept <= tolerance::kQueuedEvents) {
    const std::uint64_t dropped = ledger.dropped();
    if (!request(requests::Events(*entity, kThreads, kEventsEach))) return;
    const std::uint64_t lost = ledger.dropped() - dropped;
    full = std::cmp_greater_equal(lost, tolerance::kFullQueue.Of(kBurst));
    kept += kBurst - static_cast<std::int64_t>(lost);
  }
  // A limited queue is only a part of the rule.
  if (before && before->under_tool)
    return run.findings().Skip(rules::kSteadyMemory, Cause::kEmulated);
  if (full) return run.findings().Exercise(rules::kSteadyMemory);
  // It may keep them on a disk, or have lost them without saying so.
  const std::optional<process::Usage> after = run.subject().CurrentUsage();
  if (!before || !after || after->resident - before->resident < tolerance::kQueueMemory) return;
  run.FailAndEnd(rules::kSteadyMemory,
                 {.expected = "its queue to have a limit",
                  .actual = fmt::format("It kept {} events, and its memory grew by {} MiB.", kept,
                                        (after->resident - before->resident) >> 20),
                  .hint = "Drop events when the queue is full, and count them.",
                  .symptom = Symptom::kGrowth,
                  .context = "Asked for events while it read nothing."});
}

}  // namespace pipecheck::conformance
