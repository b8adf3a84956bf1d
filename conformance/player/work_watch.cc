#include "conformance/player/work_watch.h"

#include <algorithm>
#include <csignal>
#include <utility>

#include <fmt/format.h>

#include "conformance/model/health.h"
#include "conformance/monitor/describe.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {

using namespace rules;

void WorkWatch::AwaitAnswers(const Ledger& ledger, const char* context) {
  // Recording a burst may take long, so it is blocked only while the program is not computing.
  for (const TimePoint give_up = run_.Watched() + run_.patience()(tolerance::kBurst);
       ledger.Owes();) {
    const Json* const request = ledger.unanswered();
    const std::string op = request->value("op", "");
    const std::optional<process::Usage> before = run_.subject().CurrentUsage();
    if (run_.WaitFor([&] { return ledger.unanswered() != request; }, run_.patience().ForAnswer()))
      continue;
    const std::optional<process::Usage> after = run_.subject().CurrentUsage();
    const bool computes = !before || !after ||
                          ActivityBetween(*before, *after).ready >
                              tolerance::kComputing.Of(run_.patience().ForAnswer());
    if (op == "events" && computes && run_.Watched() < give_up) continue;
    Breach breach = run_.NotInTime("the adapter to answer " + op);
    breach.context = context;
    return findings_.Fail(kWorkGoesOn, Symptom::kSilence, std::move(breach));
  }
  findings_.Exercise(kWorkGoesOn);
}

bool WorkWatch::StarvesInABurst(const Ledger& ledger) {
  const Json* const request = ledger.unanswered();
  if (request == nullptr || request->value("op", "") != "events") {
    burst_.reset();
    return false;
  }
  if (!burst_) burst_.emplace(run_.Now(), run_.Unhindered());
  const Duration spent = run_.Now() - burst_->first;
  return spent - (run_.Unhindered() - burst_->second) > tolerance::kRate.Of(spent);
}

Duration WorkWatch::WindowFor(const TimelineFlow& timeline) const {
  return std::max(run_.patience()(tolerance::kFrozen),
                  tolerance::kLullGaps * timeline.longest_gap());
}

// Work keeps a thread busy, or wakes one as often as its events come. Fewer wake-ups are those of
// threads that only poll.
bool WorkWatch::StandsStill(const TimelineFlow& timeline) {
  const std::optional<process::Usage> before = run_.subject().CurrentUsage();
  if (!before || before->activity.empty()) {
    findings_.Skip(kWorkGoesOn, Cause::kProcessUnseen);
    return false;
  }
  const Duration window = WindowFor(timeline);
  const std::int64_t wake_ups = std::max<std::int64_t>(
      1, tolerance::kWakeUpsOfWork.Of(window / std::max(timeline.longest_gap(), Duration(1ms))));
  constexpr int kLooks = 10;
  for (int look = 0; look < kLooks; ++look) {
    run_.Linger(window / kLooks);
    const std::optional<process::Usage> now = run_.subject().CurrentUsage();
    const process::ThreadActivity done = ActivityBetween(*before, now.value_or(*before));
    if (now && std::cmp_less(done.sleeps, wake_ups) &&
        done.ready < tolerance::kComputing.Of(window))
      continue;
    findings_.Exercise(kWorkGoesOn);
    return false;
  }
  return true;
}

void WorkWatch::JudgeStandstill(const TimelineFlow& timeline, const char* context) {
  // If its events don't come again, it may have had no more work.
  const std::size_t arrivals = timeline.arrivals().size();
  if (!run_.WaitFor([&] { return timeline.arrivals().size() > arrivals + 1; }, WindowFor(timeline)))
    return;
  findings_.Fail(kWorkGoesOn,
                 {.expected = "it to go on working",
                  .actual = "None of its threads ran as its work does, until the host read again.",
                  .symptom = Symptom::kTiming,
                  .context = context});
}

void WorkWatch::AwaitEnd(bool has_adapter, std::string_view circumstance) {
  run_.subject().FindChildren();
  run_.Require(run_.subject().AskToEnd(), Cause::kNotOurProcess);
  run_.told_to_end = true;
  run_.on_tick = nullptr;
  const auto ending = [&] { return run_.subject().AwaitEnding({}); };
  const Duration patience =
      has_adapter ? run_.patience().ForAnswer() : run_.patience()(tolerance::kExitAfterClose);
  const bool ended = run_.WaitFor([&] { return ending().has_value(); }, patience);
  // A program may leave SIGTERM to the kernel, ignore it, or answer it with any status.
  run_.Require(has_adapter || (ended && ending()->known && ending()->signal != SIGTERM),
               Cause::kNoOwnEnding);
  run_.Require(!ended || ending()->known, Cause::kEndUnexplained);
  Breach breach = run_.NotInTime("it to end");
  breach.symptom = Symptom::kSilence;
  if (ended)
    breach = {
        "a normal end", "The program " + ending()->description + ".", {}, "", Symptom::kCrash};
  breach.context = fmt::format(
      "{} {}.", has_adapter ? "Closed its standard input" : "Sent it SIGTERM", circumstance);
  if (!ended || (has_adapter ? !ending()->normal : ending()->signal != 0))
    run_.FailAndEnd(kEndsCleanly, breach);
  findings_.Exercise(kEndsCleanly);
  run_.Abandon({});
}

}  // namespace pipecheck::conformance
