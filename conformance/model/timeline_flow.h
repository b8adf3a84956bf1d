// Whether a target's timeline is on, and what must then be flowing or silent.
#pragma once

#include <optional>
#include <vector>

#include "conformance/model/moment.h"
#include "conformance/monitor/monitor.h"

namespace pipecheck::conformance {

class TimelineFlow {
 public:
  enum class State : std::uint8_t { kUnknown, kOn, kOff };  // A target may start on or off.

  // Events that had come steadily stayed away. Whether the program was still working, only another
  // run can tell.
  struct Lull {
    TimePoint from;
    TimePoint to;
  };

  TimelineFlow(Findings& findings, Monitor& monitor, const Patience& patience)
      : findings_(findings), monitor_(monitor), patience_(patience) {}

  void OnActivate(const Moment& now);
  void OnDeactivate(const Moment& now);
  // The target has read all commands so far.
  void OnRead(const Moment& now);
  // The timeline directory that 0/6 was owed.
  void OnActivated(const Moment& now);
  // Any timeline packet that was not owed.
  void OnPacket(const Place& place, const Moment& now);
  // The target may have taken something else for 0/6 or 0/7.
  void GiveUp();

  void Check(const Moment& now);
  bool Settled(const Moment& since, const Moment& now, Care care);
  void Finish();

  bool readable() const { return !monitor_.timeline().damaged(); }
  State state() const { return state_; }
  bool steady() const {
    return arrivals_.size() >= tolerance::kSteadyArrivals &&
           arrivals_.back() - arrivals_.front() >= tolerance::kSteadySpan;
  }
  Duration longest_gap() const { return longest_gap_; }
  const std::optional<Lull>& lull() const { return lull_; }
  // When events came, one entry for those that came together.
  const std::vector<TimePoint>& arrivals() const { return arrivals_; }

 private:
  void SwitchOn(const Moment& now);
  void OnEvents(const Moment& now);
  void CheckSilence(const Place& place, const Moment& now);
  bool HasFallenSilent(const Moment& since, const Moment& now, Care care);
  std::vector<std::string_view> MissingLabels() const;
  bool Timed() const;

  Findings& findings_;
  Monitor& monitor_;
  const Patience& patience_;
  State state_ = State::kUnknown;
  int activations_owed_ = 0;
  bool drained_ = false;             // Nothing of the last round was on its way when 0/6 was sent.
  std::optional<Moment> off_since_;  // When the target had read 0/7.

  std::optional<TimePoint> labels_due_;
  decltype(TimelineActivity::well_known) labels_before_{};

  std::uint64_t events_ = 0;
  std::vector<TimePoint> arrivals_;
  Moment last_events_;  // Or when the timeline was switched on, if that is later.
  Moment last_packet_;
  Duration longest_gap_{};
  bool lull_lasts_ = false;
  bool restarted_in_lull_ = false;
  std::optional<Lull> lull_;

  // What the packets before this one have left open must be supplied by then.
  std::uint64_t loose_before_ = 0;
  TimePoint loose_due_{};
  TimePoint loose_since_{};
};

}  // namespace pipecheck::conformance
