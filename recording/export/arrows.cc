#include "recording/export/arrows.h"

#include <algorithm>

namespace pipecheck::recording {

void Arrows::OnDrawn(const Bar& bar, std::uint32_t tid) {
  if (!bar.is_inference && !bar.in_inference) return;
  const auto [entry, is_new] =
      inferences_.try_emplace(bar.is_inference ? bar.key() : *bar.parent_key());
  Inference& inference = entry->second;
  inference.pid = bar.pid;
  if (bar.is_inference) {
    inference.start = {tid, bar.start};
  } else {
    std::uint64_t& earliest = inference.work.try_emplace(tid, bar.start).first->second;
    earliest = std::min(earliest, bar.start);
  }
  if (is_new) by_age_.push_back(entry->first);
  if (by_age_.size() > 2 * Tracks::kHeld) DrawOldest();
}

void Arrows::Finish() {
  while (!by_age_.empty()) DrawOldest();
}

void Arrows::DrawOldest() {
  const auto [pid, start, work] = std::move(inferences_.extract(by_age_.front()).mapped());
  by_age_.pop_front();
  for (const auto& [tid, time] : work) {
    if (start && tid != start->tid && time >= start->time) draw_({pid, *start, {tid, time}});
  }
}

}  // namespace pipecheck::recording
