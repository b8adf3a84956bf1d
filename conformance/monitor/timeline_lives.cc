#include "conformance/monitor/timeline_lives.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "conformance/monitor/describe.h"
#include "conformance/rules/rules.h"
#include "conformance/rules/tolerances.h"

namespace pipecheck::conformance {
namespace {

constexpr std::size_t kMaxUnfinished = 100'000;

constexpr std::uint64_t Nanoseconds(Fixed time) { return time.count(); }

}  // namespace

[[gnu::always_inline]] inline TimelineLives::Life& TimelineLives::LifeOf(Guid entity) {
  const auto found = unfinished_.find(entity);
  return found != unfinished_.end() ? found->second.life : lives_[entity];
}

const TimelineLives::Life* TimelineLives::FindLife(Guid entity) const {
  const auto found = unfinished_.find(entity);
  return found != unfinished_.end() ? &found->second.life : lives_.Find(entity);
}

TimelineLives::Ties TimelineLives::TiesOf(Guid entity) const {
  const Life* const life = FindLife(entity);
  return life != nullptr ? Ties{life->parent, life->origin} : Ties{};
}

void TimelineLives::Recall(Guid entity, const Ties& ties) {
  if (ties.parent) LifeOf(entity).parent = ties.parent;
  if (ties.origin) LifeOf(entity).origin = ties.origin;
}

std::optional<Guid> TimelineLives::OwnerOf(Guid event) const {
  const Happening* const known = events_.Find(event);
  return known != nullptr ? known->owner : std::nullopt;
}

void TimelineLives::OnHappening(Guid entity, Guid event, Word event_class, const Place& place) {
  Happening& happening = events_[event];
  happening.owner = entity;
  const std::uint64_t time = happening.time;
  if (event_class != Word::kEndOfLife)
    activity_.latest_beginning = std::max(activity_.latest_beginning, time);
  if (event_class != Word::kStartOfLife && event_class != Word::kEndOfLife) return;

  const bool starts = event_class == Word::kStartOfLife;
  std::uint32_t& bits = *declared_.Slot(entity);
  const GuidFacts before{bits};
  bits |= starts ? has::kStart : has::kEnd;
  const GuidFacts facts{bits};
  if (before.bits == facts.bits) {
    return findings_.Fail(
        rules::kLives,
        {fmt::format("{} ({:#x}) to {} once", Describe(facts), entity, starts ? "start" : "end"),
         fmt::format("This is another {}.", TextOf(event_class)), place});
  }
  if (starts && facts.word() == Word::kInference)
    activity_.latest_inference = std::max(activity_.latest_inference, time);
  Life& life = LifeOf(entity);
  (starts ? life.start : life.end) = time;
  if (life.end != 0 && life.end < life.start) {
    findings_.Fail(rules::kLives,
                   {fmt::format("{} ({:#x}) to end after it starts", Describe(facts), entity),
                    fmt::format("It starts at {} and ends at {}.", life.start, life.end), place});
    life.start = life.end = 0;
  }
  if (facts.IsRun()) CheckInside(entity, life, place);
  CheckNesting(facts.Has(has::kStart | has::kEnd) ? OnFinished(entity, facts, life) : life, place);
}

void TimelineLives::OnInference(Guid entity) {
  if (const Life* const life = FindLife(entity))
    activity_.latest_inference = std::max(activity_.latest_inference, life->start);
}

const TimelineLives::Life& TimelineLives::OnFinished(Guid entity, GuidFacts facts,
                                                     const Life& life) {
  const std::uint64_t length = life.start != 0 && life.end != 0 ? life.end - life.start : 0;
  const auto count = [&](Finished& finished) {
    finished = {finished.count + 1, std::max(finished.longest, length)};
  };
  if (facts.word() == Word::kInference) {
    count(inferences_);
    if (life.origin && by_network_.size() < kMaxUnfinished) count(by_network_[*life.origin]);
  } else if (facts.word() == Word::kWorkloadExecution) {
    count(executions_);
  }
  if (length >= Nanoseconds(tolerance::kLongRun) && facts.IsRun()) {
    if (long_runs_.size() == 256) long_runs_.pop_front();
    long_runs_.emplace_back(life.start, life.end);
  }
  if (unfinished_.contains(entity)) lives_[entity] = unfinished_.extract(entity).mapped().life;
  return lives_[entity];
}

void TimelineLives::OnParent(Guid parent, Guid child, GuidFacts child_before, const Place& place) {
  constexpr int kDeepest = 32;
  const Life* above = FindLife(parent);
  for (int depth = 0; depth < kDeepest && above != nullptr && above->parent; ++depth) {
    if (*above->parent == child) {
      return findings_.Fail(
          rules::kContainment,
          {"no entity to contain itself",
           fmt::format("{:#x} contains {:#x}, which already contains it.", parent, child), place});
    }
    above = FindLife(*above->parent);
  }
  // A run may also be listed under a part of the structure.
  const bool runs = child_before.IsRun();
  if (runs && !GuidFacts{declared_.Find(parent)}.IsRun()) return;
  Life& life = LifeOf(child);
  if (runs && life.parent && *life.parent != parent) {
    return findings_.Fail(
        rules::kContainment,
        {"a run to be part of one other run only",
         fmt::format("{:#x} is a child of {:#x} and of {:#x}.", child, *life.parent, parent),
         place});
  }
  life.parent = parent;
  nested_ = nested_ || !IsLastingType(child_before.word());
  CheckNesting(life, place);
}

void TimelineLives::OnOrigin(Guid origin, Guid run, const Place& place) {
  Life& life = LifeOf(run);
  const Guid earlier = life.origin.value_or(origin);
  life.origin = origin;
  if (earlier == origin) return;
  findings_.Fail(
      rules::kContainment,
      {"a run to be of one thing only",
       fmt::format("{:#x} is a run of {:#x} and of {:#x}.", run, earlier, origin), place});
}

inline void TimelineLives::CheckNesting(const Life& life, const Place& place) {
  if (!life.parent || (life.start == 0 && life.end == 0)) return;
  // The parent's life may take the place of this one.
  const Guid guid = *life.parent;
  const std::uint64_t first = life.start != 0 ? life.start : life.end;
  const std::uint64_t last = std::max(life.start, life.end);
  if (!GuidFacts{declared_.Find(guid)}.IsRun()) return;
  Life& parent = LifeOf(guid);
  if (parent.first_inside == 0 || first < parent.first_inside) parent.first_inside = first;
  parent.last_inside = std::max(parent.last_inside, last);
  CheckInside(guid, parent, place);
}

inline void TimelineLives::CheckInside(Guid entity, const Life& life, const Place& place) {
  const bool early = life.first_inside != 0 && life.first_inside < life.start;
  if (early || (life.end != 0 && life.last_inside > life.end))
    ReportOutside(entity, life, early, place);
}

void TimelineLives::ReportOutside(Guid entity, const Life& life, bool early, const Place& place) {
  findings_.Fail(
      rules::kRunsNest,
      {fmt::format("the children of the run {:#x} to live inside its own life", entity),
       early ? fmt::format("One starts {} ns before it.", life.start - life.first_inside)
             : fmt::format("One goes on {} ns after its end.", life.last_inside - life.end),
       place});
}

void TimelineLives::Review(Guid entity, const Place& place) {
  const GuidFacts facts{declared_.Find(entity)};
  if (facts.kind() != Kind::kEntity || !facts.IsRun()) return;
  if (facts.Has(has::kStart | has::kEnd) || unfinished_.size() == kMaxUnfinished) return;
  // What is under way when reporting starts is declared before any event, and has no start.
  const bool excused = activity_.events == events_when_interrupted_;
  unfinished_.emplace(entity, Unfinished{lives_[entity], place, activity_.latest_event, excused});
}

void TimelineLives::Interrupt() {
  events_when_interrupted_ = activity_.events;
  for (auto& [entity, run] : unfinished_) run.excused = true;
}

// A run may take any time, so it is compared with those of its kind that did end.
bool TimelineLives::IsOverdue(Word type, const Unfinished& run) const {
  const std::uint64_t age = activity_.latest_event - run.since;
  const Finished& all = type == Word::kInference ? inferences_ : executions_;
  if (run.life.end != 0 || run.life.start == 0) return age > Nanoseconds(tolerance::kMissingStart);
  if (all.count == 0)
    return age > Nanoseconds(tolerance::kMissingFirstEnd) &&
           unfinished_.size() >= tolerance::kOpenRuns;
  const auto outlives = [&](const Finished& alike) {
    return age >
           std::max(Nanoseconds(tolerance::kMissingEnd), tolerance::kLongestRuns * alike.longest);
  };
  if (type == Word::kWorkloadExecution) {
    return run.life.parent && !unfinished_.contains(*run.life.parent) && outlives(all);
  }
  const auto alike = by_network_.find(run.life.origin.value_or(0));
  return alike != by_network_.end() && outlives(alike->second);
}

void TimelineLives::ReportUnfinished(bool complete) {
  for (const Word type : {Word::kInference, Word::kWorkloadExecution}) {
    std::uint64_t overdue = 0;
    const std::pair<const Guid, Unfinished>* first = nullptr;
    for (const auto& entry : unfinished_) {
      if (entry.second.excused || GuidFacts{declared_.Find(entry.first)}.word() != type ||
          !IsOverdue(type, entry.second)) {
        continue;
      }
      ++overdue;
      if (first == nullptr || entry.second.place.offset < first->second.place.offset)
        first = &entry;
    }
    const std::uint64_t finished = (type == Word::kInference ? inferences_ : executions_).count;
    const bool enough = overdue >= tolerance::kUnfinishedRuns;
    if (overdue == 0 || (!complete && (!enough || overdue <= finished))) continue;
    const bool started = GuidFacts{declared_.Find(first->first)}.Has(has::kStart);
    const Breach breach{
        fmt::format("each {} to start and to end", TextOf(type)),
        fmt::format("{} lack that, and {} have both. The first is {:#x}, which has no {}.", overdue,
                    finished, first->first, started ? "end_of_life" : "start_of_life"),
        first->second.place, "", Symptom::kTiming};
    enough ? findings_.Fail(rules::kRunsEnd, breach)
           : findings_.Sign(rules::kRunsEnd, breach, overdue);
  }
}

std::uint64_t TimelineLives::InFlightUntil(std::uint64_t time) const {
  for (const auto& [entity, run] : unfinished_) {
    if (run.life.end == 0 && run.life.start <= time &&
        run.life.start + Nanoseconds(tolerance::kAbandonedRun) > time)
      return UINT64_MAX;
  }
  std::uint64_t until = 0;
  for (const auto& [start, end] : long_runs_) {
    if (start <= time) until = std::max(until, end);
  }
  return until;
}

}  // namespace pipecheck::conformance
