#include "recording/profile/armnn_drops.h"

#include <algorithm>
#include <chrono>

#include "reference/timeline/meaning.h"

namespace pipecheck::recording {
namespace {

constexpr std::string_view kInferenceCounter = "Inferences run";
// Samples that are this many periods apart have a hole between them.
constexpr std::uint64_t kHolePeriods = 3;
// A hole that is the only sign must be longer than a busy machine makes a thread wait, and begin
// with the last event.
constexpr std::uint64_t kSilencePeriods = 20;
constexpr std::uint64_t kShortestSilence = 200'000'000;
constexpr std::uint64_t kSilenceLagPeriods = 2;
// With no samples to ask, gaps that are more frequent than this are put down to another runtime.
constexpr std::uint64_t kInferencesPerGap = 3;
constexpr std::size_t kMostRemembered = 65536;

}  // namespace

void ArmnnDrops::OnLabel(const LabelView& label) {
  if (label.text == TextOf(Word::kNetwork)) network_label_ = label.guid;
  if (label.text == TextOf(Word::kLayer)) layer_label_ = label.guid;
  if (label.text == TextOf(Word::kInference)) inference_label_ = label.guid;
}

void ArmnnDrops::OnRelationship(const Relationship& link) {
  if (!IsCounted(link.guid) || !IsCounted(link.head)) return;
  if (link.type == RelationshipType::kLabel) {
    if (link.tail == inference_label_) ++inferences_;
    if (link.tail == network_label_) newest_network_ = link.head;
    if (link.tail == layer_label_) runs_.Excuse(link.head);
  } else if (link.type == RelationshipType::kExecution && link.head == newest_network_) {
    saw_load_ = saw_load_ || inferences_ == 0;
    if (excused_times_.size() < kMostRemembered) excused_times_.insert(last_event_.timestamp);
  } else if (link.type == RelationshipType::kExecution && first_event_ &&
             link.head > *first_event_) {
    torn_ = torn_ || !runs_.IsDeclared(link.head);
  }
  runs_.Declare(link.guid);
}

void ArmnnDrops::OnEvent(const Event& event) {
  if (!IsCounted(event.guid)) return;
  const bool other_thread = !first_event_ || event.thread != last_event_.thread;
  if (other_thread && threads_.size() < kMostRemembered) threads_.insert(event.thread);
  if (!first_event_) first_event_ = event.guid;
  last_event_ = event;
  latest_time_ = std::max(latest_time_, event.timestamp);
  counted_after_events_.reset();
  runs_.DeclareEvent(event);
}

void ArmnnDrops::OnPacket(const Packet& packet) {
  if (const auto* capture = std::get_if<PeriodicCapture>(&packet)) {
    OnCapture(*capture);
  } else if (const auto* echo = std::get_if<PeriodicSelection>(&packet)) {
    period_ = echo->Stops() ? 0 : std::chrono::nanoseconds(echo->period).count();
    last_sample_ = 0;
  } else if (const auto* directory = std::get_if<CounterDirectory>(&packet)) {
    for (const CategoryRecord& category : directory->categories) {
      const auto found =
          std::ranges::find(category.counters, kInferenceCounter, &CounterRecord::name);
      if (found != category.counters.end() && !inference_counter_)
        inference_counter_ = found->first_uid;
    }
  } else if (std::holds_alternative<TimelineDirectory>(packet) && first_event_) {
    restarted_ = true;
    if (excused_times_.size() < kMostRemembered) excused_times_.insert(latest_time_);
  }
}

void ArmnnDrops::OnCapture(const PeriodicCapture& capture) {
  const std::uint64_t time = capture.timestamp;
  const bool after_hole = period_ != 0 && last_sample_ != 0 && time > last_sample_ &&
                          time - last_sample_ > kHolePeriods * period_;
  if (after_hole && holes_.size() < kMostRemembered) holes_.push_back({last_sample_, time});
  last_sample_ = std::max(last_sample_, time);
  sampled_ = true;
  for (const CounterValue& pair : capture.values) {
    if (pair.uid != inference_counter_) continue;
    counted_ += pair.value;
    if (!counted_after_events_ && time >= latest_time_) counted_after_events_ = counted_;
  }
}

bool ArmnnDrops::IsExcused(const GuidRuns::Gap& gap) const {
  const auto time = excused_times_.lower_bound(gap.from);
  return time != excused_times_.end() && *time <= gap.to;
}

// For at least half of its time.
bool ArmnnDrops::LiesInHoles(const GuidRuns::Gap& gap) const {
  std::uint64_t covered = 0;
  auto hole =
      std::ranges::partition_point(holes_, [&](const Hole& each) { return each.to <= gap.from; });
  for (; hole != holes_.end() && hole->from < gap.to; ++hole)
    covered += std::min(hole->to, gap.to) - std::max(hole->from, gap.from);
  return covered > 0 && covered >= (gap.to - gap.from) / 2;
}

// The two can be compared only if the timeline was on throughout. Each thread may have an inference
// under way, and the asynchronous API counts none.
bool ArmnnDrops::CounterDisagrees() const {
  if (!saw_load_ || restarted_ || counted_ == 0) return false;
  const std::uint64_t counted = counted_after_events_.value_or(counted_);
  return counted > inferences_ + threads_.size() ||
         (counted_after_events_ && inferences_ > counted + threads_.size());
}

bool ArmnnDrops::AreDrops(const std::vector<GuidRuns::Gap>& gaps) const {
  if (torn_ || CounterDisagrees()) return true;
  if (!sampled_) return gaps.size() * kInferencesPerGap <= inferences_;
  std::uint64_t in_holes = 0;
  std::uint64_t elsewhere = 0;
  for (const GuidRuns::Gap& gap : gaps) (LiesInHoles(gap) ? in_holes : elsewhere) += gap.missing;
  return in_holes > elsewhere;
}

std::vector<Loss> ArmnnDrops::Find() const {
  std::vector<GuidRuns::Gap> gaps = runs_.Gaps();
  std::erase_if(gaps, [this](const GuidRuns::Gap& gap) { return IsExcused(gap); });
  if (!AreDrops(gaps)) gaps.clear();
  std::vector<Loss> losses;
  losses.reserve(gaps.size());
  for (const auto& [missing, from, to] : gaps)
    losses.push_back({Loss::Kind::kGuids, missing, from, to});

  // A drop that lasts beyond the last inference leaves no gap.
  for (const auto& [from, to] : holes_) {
    const std::uint64_t lag = std::max(from, latest_time_) - std::min(from, latest_time_);
    const bool is_long = to - from >= std::max(kSilencePeriods * period_, kShortestSilence);
    if (inferences_ > 0 && is_long && lag <= kSilenceLagPeriods * period_)
      losses.push_back({Loss::Kind::kSilence, 1, from, to});
  }
  return losses;
}

}  // namespace pipecheck::recording
