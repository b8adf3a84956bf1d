#include "conformance/model/health.h"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "conformance/rules/rules.h"

namespace pipecheck::conformance {

namespace {

using Since = LookStep::Since;
using process::ThreadActivity;
using process::Usage;

ThreadActivity ActivityOf(int thread, const Usage& before, const Usage& after) {
  const auto found = before.activity.find(thread);
  const ThreadActivity from = found != before.activity.end() ? found->second : ThreadActivity{};
  const ThreadActivity& to = after.activity.at(thread);
  return {to.running - from.running, to.ready - from.ready, to.sleeps - from.sleeps};
}

Busyness BusynessOf(const Usage& before, const Usage& after, Duration length) {
  Busyness busy;
  for (const auto& [thread, total] : after.activity) {
    const ThreadActivity activity = ActivityOf(thread, before, after);
    if (activity.ready >= tolerance::kSpinning.Of(length) &&
        activity.sleeps <= tolerance::kSleepsOfASpinner)
      ++busy.spinners;
    const Duration run = activity.running / static_cast<Duration::rep>(activity.sleeps + 1);
    if (activity.ready >= tolerance::kNapping.Of(length) && run >= tolerance::kRunOfANapper)
      ++busy.nappers;
    busy.longest_run = std::max(busy.longest_run, run);
    busy.most_running = std::max(busy.most_running, activity.running);
  }
  return busy;
}

bool SpinsUnlike(const Busyness& busy, const Busyness& capture) {
  return busy.spinners > capture.spinners ||
         (busy.nappers > capture.nappers &&
          busy.longest_run > tolerance::kBusierBy * capture.longest_run);
}

}  // namespace

ThreadActivity ActivityBetween(const Usage& before, const Usage& after) {
  ThreadActivity sum;
  for (const auto& [thread, total] : after.activity) {
    const ThreadActivity one = ActivityOf(thread, before, after);
    sum = {sum.running + one.running, sum.ready + one.ready, sum.sleeps + one.sleeps};
  }
  return sum;
}

void Health::Look(Since since, Usage usage, TimePoint now) {
  samples_.push_back({since, std::move(usage), now});
}

bool Health::MaySpinOrWork(Since since, const Usage& usage, TimePoint now) const {
  if (since != Since::kIdle && since != Since::kStall && since != Since::kHangUp) return false;
  if (samples_.empty()) return false;
  const Busyness busy = BusynessOf(samples_.back().usage, usage, now - samples_.back().time);
  return busy.most_running < tolerance::kRunOfASpinner && SpinsUnlikeAnyCapture(busy);
}

bool Health::SpinsUnlikeAnyCapture(const Busyness& busy) const {
  for (std::size_t i = 1; i < samples_.size(); ++i) {
    if (samples_[i].since == Since::kCapture && !SpinsUnlike(busy, BusynessBefore(i))) return false;
  }
  return true;
}

Busyness Health::BusynessBefore(std::size_t look) const {
  const Sample& before = samples_[look - 1];
  return BusynessOf(before.usage, samples_[look].usage, samples_[look].time - before.time);
}

void Health::Finish() {
  JudgeGrowth();
  JudgeRest();
}

// A pool or a cache fills up, and a leak grows in every round.
void Health::JudgeGrowth() {
  std::vector<std::size_t> rounds;
  for (std::size_t i = 1; i < samples_.size(); ++i) {
    if (samples_[i].since == Since::kRound) rounds.push_back(i);
  }
  if (rounds.size() < tolerance::kRounds) return;
  const auto grows = [&](std::int64_t Usage::*figure, Count least) {
    return std::ranges::all_of(rounds, [&](std::size_t i) {
      return samples_[i].usage.*figure - samples_[i - 1].usage.*figure >= least;
    });
  };
  const auto fail = [&](const Rule& rule, std::int64_t Usage::*figure, const char* what,
                        int shift) {
    findings_.Fail(rule,
                   {.expected = "it to hold no more after each round",
                    .actual = fmt::format("Its {} grew from {} to {}.", what,
                                          samples_[rounds.front() - 1].usage.*figure >> shift,
                                          samples_[rounds.back()].usage.*figure >> shift),
                    .symptom = Symptom::kGrowth,
                    .context = fmt::format("Did the same in each of {} rounds.", rounds.size())});
  };
  findings_.Exercise(rules::kFreesResources);
  if (grows(&Usage::descriptors, tolerance::kHandlesPerRound))
    fail(rules::kFreesResources, &Usage::descriptors, "open descriptors", 0);
  if (grows(&Usage::threads, tolerance::kHandlesPerRound))
    fail(rules::kFreesResources, &Usage::threads, "threads and processes", 0);
  if (findings_.Failed(rules::kFreesResources)) return;  // They take memory too.
  if (samples_.front().usage.under_tool)
    return findings_.Skip(rules::kSteadyMemory, Cause::kEmulated);
  findings_.Exercise(rules::kSteadyMemory);
  if (grows(&Usage::data, tolerance::kStacksPerRound) ||
      (grows(&Usage::data, tolerance::kMemoryPerRound) &&
       grows(&Usage::resident, tolerance::kMemoryPerRound)))
    fail(rules::kSteadyMemory, &Usage::data, "memory in KiB", 10);
}

// The program's own work may keep threads busy. So a thread spins only if each pause of one kind
// has more busy ones than any pause in a capture.
void Health::JudgeRest() {
  std::map<Since, std::vector<Busyness>> pauses;
  for (std::size_t i = 1; i < samples_.size(); ++i) {
    if (samples_[i].usage.activity.empty())
      return findings_.Skip(rules::kRests, Cause::kProcessUnseen);
    pauses[samples_[i].since].push_back(BusynessBefore(i));
  }
  if (!pauses.contains(Since::kCapture)) return;
  const auto spins = [&](const Busyness& busy) { return SpinsUnlikeAnyCapture(busy); };
  for (const auto& [since, context] :
       {std::pair(Since::kIdle, "Selected nothing, and switched the timeline off."),
        {Since::kStall, "Read nothing for a while."},
        {Since::kHangUp, "Closed the connection."}}) {
    if (pauses[since].size() < 2) continue;
    findings_.Exercise(rules::kRests);
    if (!std::ranges::all_of(pauses[since], spins)) continue;
    return findings_.Fail(rules::kRests,
                          {.expected = "its threads to sleep",
                           .actual = "One ran all the time, which it does not in a capture.",
                           .symptom = Symptom::kTiming,
                           .context = context});
  }
}

}  // namespace pipecheck::conformance
