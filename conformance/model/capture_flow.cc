#include "conformance/model/capture_flow.h"

#include <algorithm>

#include <fmt/format.h>

#include "conformance/monitor/describe.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

// The longest interval that is still the period, with what the machine adds.
Duration Tolerated(Duration period, Duration lateness) {
  return period + tolerance::kRate.Of(period) + lateness;
}

// The same for the mean interval of a long block.
Duration LongestMean(Duration period, const Moment& now) {
  return Tolerated(period, tolerance::kLongBlockLateness * now.lateness);
}

}  // namespace

bool CaptureFlow::Timed() const {
  return monitor_.clock().window() && !findings_.Failed(kCaptureClock);
}

bool CaptureFlow::Heavy() const {
  return uids_.size() > tolerance::kFewUids &&
         period_ < std::ssize(uids_) * tolerance::kTimePerValue;
}

bool CaptureFlow::JudgesRate() const {
  return !Heavy() && !findings_.Failed(kCaptureClock) && !findings_.Failed(kTimeOrder) &&
         !findings_.Failed(kCaptureRate) && period_ > 1us;
}

void CaptureFlow::OnEcho(const PeriodicSelection& echo, const Moment& asked, const Moment& now,
                         bool another_is_owed) {
  changing_ = another_is_owed;
  if (given_up_) return;
  const std::vector<Uid> earlier =
      std::exchange(uids_, echo.Stops() ? std::vector<Uid>{} : AsSet(echo.uids));
  OnDirectory();
  earlier_period_ = earlier.empty() ? 0s : period_;
  period_ = echo.period;
  if (!std::ranges::includes(uids_, earlier)) {
    silence_ = earlier_period_ <= tolerance::kLongestAwaitedPeriod
                   ? tolerance::kSilence.Of(earlier_period_)
                   : 0s;
    silent_since_ = now.watched();
  }
  ++selection_;
  for (const Uid uid : uids_) series_[uid] = {.selection = selection_, .heard = now};
  queued_ = asked.real < echoed_.real;
  asked_ = asked;
  echoed_ = now;
  next_check_ = {};
  rate_shown_ = false;
}

void CaptureFlow::OnDirectory() {
  std::erase_if(uids_, [&](Uid uid) {
    if (monitor_.declared().Has(uid)) return false;
    series_[uid].selection = 0;
    return true;
  });
}

void CaptureFlow::OnCapture(const PeriodicCapture& capture, const Place& place, const Moment& now) {
  if (strays_ != monitor_.captures().strays()) silent_since_ = now.watched();
  strays_ = monitor_.captures().strays();
  if (changing_ || uids_.empty()) return;
  for (const CounterValue& value : capture.values) {
    Series& series = series_[value.uid];
    // The monitor reports a uid that comes twice. Here it is one sample.
    if (series.selection != selection_ || series.packet == place.packet) continue;
    series.packet = place.packet;
    OnSample(value.uid, series, capture.timestamp, place, now);
  }
}

void CaptureFlow::OnSample(Uid uid, Series& series, std::uint64_t time, const Place& place,
                           const Moment& now) {
  const ClockCheck& clock = monitor_.clock();
  const bool timed = Timed();
  series.heard = now;
  series.place = place;
  const std::uint64_t previous = std::exchange(series.time, time);
  series.same_times = time == previous ? series.same_times + 1 : 0;
  if (series.same_times == tolerance::kSameTimes &&
      tolerance::kSameTimes * period_ > tolerance::kClockTick)
    findings_.Fail(kCaptureClock, {"the time of each sample", "The time never changes.", place});
  if (timed && time < clock.ToTargetTime(asked_.ns())) return;  // It is of an earlier selection.

  ++series.count;
  if (series.count == 1) {
    findings_.Exercise(kCapturesFollow);
    const Duration taken =
        Duration(time - clock.ToTargetTime(asked_.ns())) - (now.away - asked_.away);
    if (timed && earlier_period_ > patience_(tolerance::kPrompt))
      findings_.Exercise(kAnswersPromptly);
    if (timed && !queued_ && !Heavy() &&
        taken > tolerance::kPeriodsForASample * period_ + patience_.ForEffect()) {
      findings_.Fail(kAnswersPromptly, Symptom::kTiming,
                     {"samples at the new period within a second",
                      "The first was taken after " + Describe(taken) + ".", place});
    }
  }
  if (!JudgesRate()) return;
  // No load can make more samples than fit into the time that has passed.
  if (!timed || time >= clock.ToTargetTime(echoed_.ns())) ++series.count_after_echo;
  const Duration elapsed = now.real - asked_.real;
  const Count fit = (elapsed + tolerance::kRate.Of(elapsed)) / period_ +
                    (timed ? 1 : 2) * tolerance::kStraySamples;
  if (std::cmp_greater(series.count_after_echo, fit))
    return FailRate(
        uid, series, fmt::format("{} came in {}.", series.count_after_echo, Describe(elapsed)),
        "It samples too often: an earlier period or a second timer may still be running.");
  if (series.count > 1) OnInterval(uid, series, Duration(time - previous), now);
}

void CaptureFlow::OnInterval(Uid uid, Series& series, Duration interval, const Moment& now) {
  const bool is_long = interval > Tolerated(period_, now.lateness);
  const bool is_short = interval < period_ - tolerance::kRate.Of(period_);
  if (!is_long && !is_short && uid == uids_.front()) rate_shown_ = true;
  const Duration delay(monitor_.clock().ToTargetTime(now.ns()) - series.time);
  const Block fresh{series.time, now.away, disturbances_};
  // What a stall has held back may arrive long after it.
  const bool disturbed = now.real < disturbed_until_ ||
                         (Timed() && disturbed_until_ != TimePoint{} &&
                          series.time - interval.count() <
                              monitor_.clock().ToTargetTime(Moment{disturbed_until_}.ns()));
  for (Block* block : {&series.short_block, &series.long_block}) {
    if (series.count == 2 || block->disturbances != disturbances_ || disturbed) {
      if (series.count > 2) series.first_delay.reset();
      *block = fresh;
      continue;
    }
    ++block->intervals;
    block->long_intervals += is_long ? 1 : 0;
    block->least_delay = std::min(block->least_delay, delay);
    const Duration span(series.time - block->first_time);
    const bool is_short_block = block == &series.short_block;
    if (!is_short_block && MayCatchUp(*block, span, now)) continue;
    const bool full =
        is_short_block
            ? block->intervals >= tolerance::kShortBlockIntervals && span >= tolerance::kShortBlock
            : block->intervals >= tolerance::kLongBlockIntervals && span >= tolerance::kLongBlock;
    if (!full || !JudgesRate()) continue;
    JudgeBlock(uid, series, *block, now);
    *block = fresh;
  }
}

// A long block must not end between a gap and the samples that make up for it.
bool CaptureFlow::MayCatchUp(Block& block, Duration span, const Moment& now) const {
  const Duration watched = block.Watched(span, now);
  if (watched / block.intervals <= LongestMean(period_, now)) {
    block.slow_from.reset();
    return false;
  }
  if (!block.slow_from) block.slow_from = watched;
  return watched - *block.slow_from < tolerance::kCatchingUp;
}

// Load delays single samples, and a target may then catch up or not. So a short block fails only
// if most of its intervals are long, and a long one if too few samples are in it.
void CaptureFlow::JudgeBlock(Uid uid, Series& series, const Block& block, const Moment& now) {
  rate_shown_ = true;
  const Duration span(series.time - block.first_time);
  const Duration mean = block.Watched(span, now) / block.intervals;
  findings_.Measure("drift of the capture period",
                    100.0 * (span / block.intervals - period_) / period_, "%");
  const bool is_short = &block == &series.short_block;
  const bool mostly_long =
      block.long_intervals >= tolerance::kMostIntervals.Of<double>(block.intervals);
  const bool slow = is_short ? mostly_long && mean > Tolerated(period_, now.lateness)
                             : mean > LongestMean(period_, now);
  // What only a busy machine excuses is no evidence that the rate is right.
  if (mean <= Tolerated(period_, 0s)) findings_.Exercise(kCaptureRate);
  if (slow) {
    return FailRate(
        uid, series,
        fmt::format("The last {} were {} apart on average.", block.intervals + 1, Describe(mean)));
  }
  if (!Timed()) return;
  if (is_short) {
    usual_delay_ = block.least_delay;
    return;
  }
  if (!series.first_delay) series.first_delay = block.least_delay;
  const Duration behind = block.least_delay - *series.first_delay;
  if (behind > std::max(patience_(tolerance::kFallingBehind),
                        tolerance::kDrift.Of(now.real - echoed_.real))) {
    FailRate(uid, series,
             "Their times say so, but they have fallen " + Describe(behind) + " behind the clock.");
  }
}

void CaptureFlow::FailRate(Uid uid, const Series& series, std::string actual, const char* hint) {
  findings_.Fail(
      kCaptureRate, Symptom::kTiming,
      {fmt::format("samples of uid {} about {} apart, which is the period of its latest echo", uid,
                   Describe(period_)),
       std::move(actual), series.place, hint});
}

std::optional<Overdue> CaptureFlow::Check(const Moment& now) {
  if (changing_ || now.watched() < next_check_) return std::nullopt;
  const Duration limit = patience_.ForAnswer() + tolerance::kPeriodsForASample * period_ +
                         std::min(earlier_period_, patience_(tolerance::kLongPeriod));
  next_check_ = now.watched() + limit;
  for (const Uid uid : uids_) {
    const Series& series = series_[uid];
    next_check_ = std::min(next_check_, series.heard.watched() + limit);
    if (next_check_ >= now.watched()) continue;
    return Overdue{&kCapturesFollow,
                   {fmt::format("a sample of uid {} every {}", uid, Describe(period_)),
                    fmt::format("It has had {} since the echo, and none for {}.", series.count,
                                Describe(limit)),
                    series.count > 0 ? std::optional(series.place) : std::nullopt}};
  }
  return std::nullopt;
}

bool CaptureFlow::Settled(const Moment& since, const Moment& now, Care care) {
  if (given_up_) return true;
  const Duration affordable = care == Care::kHurried ? tolerance::kHurriedWait : Duration::max();
  if (silence_ <= affordable && now.watched() < silent_since_ + silence_ &&
      !findings_.Failed(kStops) && !findings_.Failed(kOnlySelected)) {
    return false;
  }
  if (uids_.empty() && silence_ > 0s && silence_ <= affordable) findings_.Exercise(kStops);
  const Duration until_due = tolerance::kPeriodsForASample * period_;
  if (period_ > tolerance::kLongestAwaitedPeriod || until_due + usual_delay_ > affordable)
    return true;
  const std::uint64_t fresh_from = Timed() ? monitor_.clock().ToTargetTime(since.ns()) : 0;
  const bool all_flow = std::all_of(uids_.rbegin(), uids_.rend(), [&](Uid uid) {
    const Series& series = series_[uid];
    return series.count > 0 && series.heard.real >= since.real && series.time >= fresh_from;
  });
  // Samples that come in batches make every wait as long as this one.
  if (all_flow && !uids_.empty())
    usual_delay_ = std::max<Duration>(now.watched() - since.watched() - until_due, 0s);
  return all_flow && (uids_.empty() || rate_shown_ || !JudgesRate());
}

}  // namespace pipecheck::conformance
