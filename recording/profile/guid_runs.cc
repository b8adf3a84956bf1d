#include "recording/profile/guid_runs.h"

#include <algorithm>
#include <iterator>

namespace pipecheck::recording {
namespace {

constexpr std::size_t kMostRuns = 16384;
constexpr std::size_t kMostGaps = 16384;  // Further ones are joined to the last.

}  // namespace

void GuidRuns::DeclareElsewhere(Guid guid) {
  current_ = nullptr;
  if (runs_.size() >= kMostRuns) {
    Fold(runs_.begin()->first, runs_.begin()->second, forgotten_);
    runs_.erase(runs_.begin());
  }
  if (guid < forgotten_.end) return;

  auto next = runs_.upper_bound(guid);
  const bool touches = next != runs_.begin() && guid <= std::prev(next)->second.end;
  const auto own = touches ? std::prev(next) : runs_.try_emplace(next, guid);
  Run& run = own->second;
  run.end = std::max(run.end, guid + 1);
  if (next != runs_.end() && next->first == run.end) {
    const Run& upper = next->second;
    run = {upper.end, std::min(run.first_time, upper.first_time),
           std::max(run.last_time, upper.last_time), run.excused || upper.excused};
    next = runs_.erase(next);
  }
  current_ = &run;
  current_begin_ = own->first;
  next_begin_ = next == runs_.end() ? std::numeric_limits<Guid>::max() : next->first;
}

void GuidRuns::DeclareEvent(const Event& event) {
  Declare(event.guid);
  if (current_ == nullptr) return;
  current_->first_time = std::min(current_->first_time, event.timestamp);
  current_->last_time = std::max(current_->last_time, event.timestamp);
}

void GuidRuns::Excuse(Guid guid) {
  Declare(guid);
  if (current_ != nullptr) current_->excused = true;
}

bool GuidRuns::IsDeclared(Guid guid) const {
  if (current_ != nullptr && guid >= current_begin_ && guid < current_->end) return true;
  const auto next = runs_.upper_bound(guid);
  return guid < forgotten_.end || (next != runs_.begin() && guid < std::prev(next)->second.end);
}

void GuidRuns::Fold(Guid begin, const Run& run, Tally& tally) const {
  Gap& gap = tally.open;
  gap.missing += begin - tally.end;
  tally.end = run.end;
  if (run.last_time == 0) {
    tally.excused = tally.excused || run.excused;
    return;
  }
  gap.to = std::max(gap.from, run.first_time);
  const bool counts = gap.from != 0 && gap.missing >= smallest_gap_ && !tally.excused;
  if (counts && tally.gaps.size() < kMostGaps) {
    tally.gaps.push_back(gap);
  } else if (counts) {
    Gap& last = tally.gaps.back();
    last = {last.missing + gap.missing, last.from, std::max(last.to, gap.to)};
  }
  gap = {.from = run.last_time};
  tally.excused = false;
}

std::vector<GuidRuns::Gap> GuidRuns::Gaps() const {
  Tally tally = forgotten_;
  for (const auto& [begin, run] : runs_) Fold(begin, run, tally);
  return tally.gaps;
}

}  // namespace pipecheck::recording
