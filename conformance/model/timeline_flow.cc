#include "conformance/model/timeline_flow.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "conformance/monitor/describe.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {

using namespace rules;

bool TimelineFlow::Timed() const {
  return monitor_.clock().window() && !findings_.Failed(kEventClock);
}

void TimelineFlow::SwitchOn(const Moment& now) {
  labels_before_ = state_ == State::kOff ? monitor_.timeline().activity().well_known
                                         : decltype(labels_before_){};
  labels_due_ = now.watched() + patience_.ForAnswer();
  state_ = State::kOn;
  last_events_ = now;
}

void TimelineFlow::OnActivate(const Moment& now) {
  if (state_ == State::kOn) return;
  drained_ = state_ == State::kOff && off_since_ && activations_owed_ == 0 &&
             now.watched() >= off_since_->watched() + patience_(tolerance::kDrain);
  restarted_in_lull_ = lull_lasts_;
  if (state_ == State::kOff) ++activations_owed_;
  SwitchOn(now);
}

void TimelineFlow::OnDeactivate(const Moment& now) {
  if (state_ == State::kOff) return;
  state_ = State::kOff;
  off_since_.reset();
  labels_due_.reset();
  last_packet_ = now;
  drained_ = false;
  monitor_.timeline().Interrupt();
}

void TimelineFlow::GiveUp() {
  state_ = State::kUnknown;
  labels_due_.reset();
}

void TimelineFlow::OnRead(const Moment& now) {
  if (state_ == State::kOff && !off_since_) off_since_ = now;
}

void TimelineFlow::OnActivated(const Moment& now) {
  if (labels_due_) labels_due_ = now.watched() + patience_.ForAnswer();
  if (activations_owed_ == 0) return;
  --activations_owed_;
  last_events_ = now;
  monitor_.timeline().Interrupt();
  if (drained_) monitor_.timeline().Restart();
}

void TimelineFlow::OnPacket(const Place& place, const Moment& now) {
  if (state_ == State::kUnknown) SwitchOn(now);
  last_packet_ = now;
  const std::uint64_t events = monitor_.timeline().activity().events;
  if (events_ == events) return;
  events_ = events;
  state_ == State::kOn ? OnEvents(now) : CheckSilence(place, now);
}

void TimelineFlow::OnEvents(const Moment& now) {
  // A program whose events come back by themselves has only rested.
  if (lull_lasts_ && !restarted_in_lull_) lull_.reset();
  lull_lasts_ = false;
  if (!arrivals_.empty() && !lull_)
    longest_gap_ = std::max(longest_gap_, now.watched() - last_events_.watched());
  last_events_ = now;
  if (arrivals_.empty() || now.real >= arrivals_.back() + tolerance::kOneArrival)
    arrivals_.push_back(now.real);
  if (steady()) findings_.Exercise(kEventsFlow);
}

void TimelineFlow::CheckSilence(const Place& place, const Moment& now) {
  if (!off_since_) return;
  const Duration grace = patience_.ForEffect();
  bool goes_on = now.watched() > off_since_->watched() + 2 * grace + longest_gap_;
  if (Timed()) {
    TimelineCheck& timeline = monitor_.timeline();
    const std::uint64_t off =
        monitor_.clock().ToTargetTime(off_since_->ns()) + (now.away - off_since_->away).count();
    const std::uint64_t in_flight =
        timeline.meaning().lives().InFlightUntil(off + patience_(tolerance::kDelivery).count());
    goes_on = timeline.activity().latest_inference > off + grace.count() ||
              (in_flight != UINT64_MAX &&
               timeline.activity().latest_beginning > std::max(off, in_flight) + grace.count());
  }
  if (!goes_on) return;
  findings_.Fail(kDeactivation, Symptom::kTiming,
                 {"no more events after 0/7",
                  "New work was still reported over " + Describe(grace) + " later.", place});
}

std::vector<std::string_view> TimelineFlow::MissingLabels() const {
  std::vector<std::string_view> missing;
  for (std::size_t i = 0; i < kWellKnownLabels.size(); ++i) {
    if (monitor_.timeline().old_form() && !IsInOldForm(WordOf(kWellKnownLabels[i]))) continue;
    if (monitor_.timeline().activity().well_known[i] == labels_before_[i])
      missing.push_back(kWellKnownLabels[i]);
  }
  return missing;
}

void TimelineFlow::Check(const Moment& now) {
  if (labels_due_) {
    const std::vector<std::string_view> missing = MissingLabels();
    if (monitor_.timeline().damaged() || findings_.Failed(kLabelsDeclared)) {
      labels_due_.reset();
    } else if (missing.empty()) {
      labels_due_.reset();
      findings_.Exercise(kLabelsDeclared);
    } else if (now.watched() > *labels_due_ && activations_owed_ == 0 &&
               monitor_.timeline().has_directory()) {
      findings_.Fail(kLabelsDeclared, Symptom::kSilence,
                     {monitor_.timeline().old_form() ? "the 10 well-known labels of the older form"
                                                     : "all 15 well-known labels",
                      fmt::format("These did not come: {}.", fmt::join(missing, ", "))});
      monitor_.timeline().Damaged();  // Without them, no link can be understood.
    }
  }
  const bool expected = state_ == State::kOn && activations_owed_ == 0 && steady() && !lull_;
  if (expected &&
      now.watched() > last_events_.watched() + std::max(patience_(tolerance::kLull),
                                                        tolerance::kLullGaps * longest_gap_)) {
    lull_ = {last_events_.real, now.real};
    lull_lasts_ = true;
    restarted_in_lull_ = false;
  }
}

bool TimelineFlow::HasFallenSilent(const Moment& since, const Moment& now, Care care) {
  if (findings_.Failed(kDeactivation)) return true;
  if (!off_since_) return false;
  const Duration affordable = care == Care::kHurried ? tolerance::kHurriedWait
                              : care == Care::kUsual ? tolerance::kUsualSilence
                                                     : tolerance::kLastWait;
  const Duration silence = std::max(std::min(tolerance::kSilence.Of(longest_gap_), affordable),
                                    patience_(tolerance::kDrain));
  if (now.watched() < std::max(off_since_->watched(), last_packet_.watched()) + silence)
    return now.watched() > since.watched() + patience_(tolerance::kWorkInFlight);
  if (steady() && silence >= longest_gap_) findings_.Exercise(kDeactivation);
  return true;
}

bool TimelineFlow::Settled(const Moment& since, const Moment& now, Care care) {
  if (state_ == State::kOff) return HasFallenSilent(since, now, care);
  if (state_ == State::kUnknown) return true;
  if (labels_due_ && monitor_.timeline().has_directory()) return false;

  const Duration affordable = care == Care::kHurried ? tolerance::kHurriedWait
                              : care == Care::kUsual ? tolerance::kUsualWait
                                                     : tolerance::kLastWait;
  if (steady() && !lull_ && longest_gap_ <= affordable) {
    const std::uint64_t from = Timed() ? monitor_.clock().ToTargetTime(since.ns()) : 0;
    const bool fresh = arrivals_.back() + tolerance::kOneArrival > since.real &&
                       last_events_.real > since.real &&
                       monitor_.timeline().activity().latest_event >= from;
    // The times of some programs' events lie well before their reports.
    if (!fresh && last_events_.watched() < since.watched() +
                                               tolerance::kPeriodsForASample * longest_gap_ +
                                               patience_(tolerance::kDrain))
      return false;
  }
  if (care == Care::kHurried) return true;
  if (loose_since_ != since.real) {
    loose_since_ = since.real;
    loose_before_ = monitor_.packets(Side::kTarget);
    loose_due_ = now.watched() + patience_(tolerance::kLooseEnds);
  }
  if (monitor_.timeline().HasLooseEnds(loose_before_)) {
    // Once one has never come, there is nothing to gain from waiting for more.
    if (findings_.Failed(kReferencesResolve)) return true;
    if (now.watched() < loose_due_) return false;
    monitor_.timeline().ReportLooseEnds(loose_before_);
  }
  if (drained_ && !monitor_.timeline().damaged()) findings_.Exercise(kActivationResends);
  return true;
}

void TimelineFlow::Finish() {
  if (state_ == State::kOn && !findings_.Failed(kReferencesResolve))
    monitor_.timeline().ReportLooseEnds(loose_before_);
}

}  // namespace pipecheck::conformance
