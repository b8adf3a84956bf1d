#include "conformance/monitor/job_check.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "conformance/monitor/describe.h"
#include "conformance/rules/rules.h"
#include "conformance/rules/tolerances.h"

namespace pipecheck::conformance {

void JobCheck::OnSelection(const JobSelection& selection) {
  constexpr std::size_t kMaxStoredUids = std::size_t{8} << 20;
  stored_uids_ += selection.uids.size();
  if (unanswered_.size() == kMaxUnanswered || stored_uids_ > kMaxStoredUids) Unreliable();
  if (!unreliable_) unanswered_.push_back({selection.object_id, AsSet(selection.uids)});
}

bool JobCheck::Matches(const JobSelection& asked, const JobSelection& echo) const {
  return (echo.uids.empty() || echo.object_id == asked.object_id) &&
         std::ranges::includes(asked.uids, echo.uids) &&
         std::ranges::includes(echo.uids, declared_.Binding(asked.uids, declared_.periodic)) &&
         std::ranges::all_of(echo.uids, [&](Uid uid) { return declared_.EverHad(uid); });
}

void JobCheck::OnEcho(const JobSelection& echo, const Place& place) {
  echo_ = echo;
  std::ranges::sort(echo_.uids);
  echoed_ = true;
  strays_ = 0;
  if (unreliable_ || unanswered_.empty() || !declared_.known()) return;
  findings_.Exercise(rules::kJobEchoMatches);
  // Selections that got no echo are passed over. That has a rule of its own.
  auto found =
      std::ranges::find_if(unanswered_, [&](const auto& asked) { return Matches(asked, echo_); });
  if (found == unanswered_.end()) {
    found = unanswered_.begin();
    findings_.Fail(rules::kJobEchoMatches, {"an echo of " + Describe(*found),
                                            "The echo has " + Describe(echo) + "." +
                                                DescribeDifference(found->uids, echo.uids),
                                            place});
    Unreliable();
  }
  for (auto count = found - unanswered_.begin(); count >= 0; --count) {
    stored_uids_ -= unanswered_.front().uids.size();
    unanswered_.pop_front();
  }
}

void JobCheck::OnCapture(const JobCapture& capture, const Place& place, bool host_watched) {
  if (unreliable_ || (!echoed_ && !host_watched) || !unanswered_.empty()) return;
  const auto selected = [&](const CounterValue& value) {
    return std::ranges::binary_search(echo_.uids, value.uid);
  };
  if (capture.object_id == echo_.object_id && !echo_.uids.empty() &&
      std::ranges::all_of(capture.values, selected)) {
    if (capture.values.empty()) return;
    if (capture.phase == JobPhase::kAfter && captured_before_)
      findings_.Exercise(rules::kValuesJob);
    captured_before_ = capture.phase == JobPhase::kBefore;
    return;
  }
  // One sample may be spread over many packets.
  if (stray_time_ == capture.timestamp) return;
  stray_time_ = capture.timestamp;
  ++strays_;
  if (strays_ <= tolerance::kStrayJobCaptures) return;
  JobSelection seen{capture.object_id};
  for (const CounterValue& value : capture.values) seen.uids.push_back(value.uid);
  findings_.Fail(rules::kOnlySelected,
                 {echo_.uids.empty() ? "no per-job captures, since no job is selected"
                                     : "per-job captures of only " + Describe(echo_),
                  "The capture has " + Describe(seen) + ".", place});
}

}  // namespace pipecheck::conformance
