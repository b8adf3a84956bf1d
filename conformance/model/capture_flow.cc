#include "conformance/model/capture_flow.h"

#include <algorithm>

#include <fmt/format.h>

#include "conformance/monitor/describe.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

constexpr Duration kLongestAwaitedPeriod = 3s;

// The longest interval that is still the period: a fifth more, and what the machine adds.
Duration Tolerated(Duration period, Duration lateness) { return period + period / 5 + lateness; }

}  // namespace

bool CaptureFlow::Timed() const {
  return monitor_.clock().window() && !findings_.Failed(kCaptureClock);
}

bool CaptureFlow::Heavy() const {
  constexpr std::size_t kFewUids = 8;
  return uids_.size() > kFewUids && period_ < uids_.size() * kTimePerValue;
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
    silence_ = earlier_period_ <= kLongestAwaitedPeriod ? earlier_period_ * 5 / 2 : 0s;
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
  if (std::exchange(strays_, monitor_.captures().strays()) != monitor_.captures().strays())
    silent_since_ = now.watched();
  if (changing_ || uids_.empty()) return;
  for (const CounterValue& value : capture.values) {
    Series& series = series_[value.uid];
    // The monitor reports a uid that comes twice. Here it is one sample.
    if (series.selection == selection_ &&
        std::exchange(series.packet, place.packet) != place.packet)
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
  series.same_times = time == previous && period_ >= 5ms ? series.same_times + 1 : 0;
  if (series.same_times == 5)
    findings_.Fail(kCaptureClock, {"the time of each sample", "The time never changes.", place});
  if (timed && time < clock.ToTargetTime(asked_.ns())) return;  // It is of an earlier selection.

  if (++series.count == 1) {
    findings_.Exercise(kCapturesFollow);
    const Duration taken =
        Duration(time - clock.ToTargetTime(asked_.ns())) - (now.away - asked_.away);
    if (timed && earlier_period_ > 1s) findings_.Exercise(kAnswersPromptly);
    if (timed && !queued_ && !Heavy() && taken > 2 * period_ + patience_.Window(1250ms)) {
      findings_.Fail(kAnswersPromptly, Symptom::kTiming,
                     {"samples at the new period within a second",
                      "The first was taken after " + Describe(taken) + ".", place});
    }
  }
  if (!JudgesRate()) return;
  // No load can make more samples than fit into the time that has passed.
  if (!timed || time >= clock.ToTargetTime(echoed_.ns())) ++series.count_after_echo;
  const Duration elapsed = now.real - asked_.real;
  if (series.count_after_echo >
      static_cast<std::uint64_t>(elapsed * 6 / 5 / period_) + (timed ? 3 : 6))
    return FailRate(uid, series,
                    fmt::format("{} came in {}.", series.count_after_echo, Describe(elapsed)));
  if (series.count > 1) OnInterval(uid, series, Duration(time - previous), now);
}

// Load delays single samples, and a target may then catch up or not. So a short block fails only
// if most of its intervals are long, and a long one if too few samples are in it.
void CaptureFlow::OnInterval(Uid uid, Series& series, Duration interval, const Moment& now) {
  const bool is_long = interval > Tolerated(period_, now.lateness);
  if (!is_long && interval >= period_ * 4 / 5 && uid == uids_.front()) rate_shown_ = true;
  const Duration delay(monitor_.clock().ToTargetTime(now.ns()) - series.time);
  const Block fresh{series.time, now.away, disturbances_};
  for (Block* block : {&series.short_block, &series.long_block}) {
    if (series.count == 2 || block->disturbances != disturbances_ || now.real < disturbed_until_) {
      if (series.count > 2) series.first_delay.reset();
      *block = fresh;
      continue;
    }
    ++block->intervals;
    block->long_intervals += is_long ? 1 : 0;
    block->least_delay = std::min(block->least_delay, delay);
    const Duration span(series.time - block->first_time);
    const bool is_short = block == &series.short_block;
    if (is_short ? block->intervals < 10 || span < 300ms : block->intervals < 4 || span < 2s)
      continue;

    findings_.Exercise(kCaptureRate);
    rate_shown_ = true;
    const Duration mean = (span - (now.away - block->away)) / block->intervals;
    findings_.Measure("drift of the capture period", 100.0 * (mean - period_) / period_, "%");
    if (is_short ? mean > Tolerated(period_, now.lateness) &&
                       4 * block->long_intervals >= 3 * block->intervals
                 : mean > Tolerated(period_, 4 * now.lateness)) {
      return FailRate(uid, series,
                      fmt::format("The last {} were {} apart on average.", block->intervals + 1,
                                  Describe(mean)));
    }
    if (Timed() && is_short) usual_delay_ = block->least_delay;
    if (Timed() && !is_short) {
      if (!series.first_delay) series.first_delay = block->least_delay;
      const Duration behind = block->least_delay - *series.first_delay;
      if (behind > std::max<Duration>(patience_.Window(500ms), (now.real - echoed_.real) / 10))
        return FailRate(
            uid, series,
            "Their times say so, but they have fallen " + Describe(behind) + " behind the clock.");
    }
    *block = fresh;
  }
}

void CaptureFlow::FailRate(Uid uid, const Series& series, std::string actual) {
  findings_.Fail(
      kCaptureRate, Symptom::kTiming,
      {fmt::format("samples of uid {} about {} apart, which is the period of its latest echo", uid,
                   Describe(period_)),
       std::move(actual), series.place});
}

std::optional<Overdue> CaptureFlow::Check(const Moment& now) {
  if (changing_ || now.watched() < next_check_) return std::nullopt;
  const Duration limit =
      patience_.ForAnswer() + 2 * period_ + std::min<Duration>(earlier_period_, 5s);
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
  const Duration affordable = care == Care::kHurried ? 150ms : Duration::max();
  if (silence_ <= affordable && now.watched() < silent_since_ + silence_ &&
      !findings_.Failed(kStops) && !findings_.Failed(kOnlySelected)) {
    return false;
  }
  if (uids_.empty() && silence_ > 0s && silence_ <= affordable) findings_.Exercise(kStops);
  if (period_ > kLongestAwaitedPeriod || 2 * period_ + usual_delay_ > affordable) return true;
  const std::uint64_t fresh_from = Timed() ? monitor_.clock().ToTargetTime(since.ns()) : 0;
  const bool all_flow = std::all_of(uids_.rbegin(), uids_.rend(), [&](Uid uid) {
    const Series& series = series_[uid];
    return series.count > 0 && series.heard.real >= since.real && series.time >= fresh_from;
  });
  // Samples that come in batches make every wait as long as this one.
  if (all_flow && !uids_.empty())
    usual_delay_ = std::max<Duration>(now.watched() - since.watched() - 2 * period_, 0s);
  return all_flow && (uids_.empty() || rate_shown_ || !JudgesRate());
}

}  // namespace pipecheck::conformance
