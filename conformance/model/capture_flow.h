// The captures that must be flowing: each uid of the latest echo, once a period.
#pragma once

#include <optional>
#include <vector>

#include "conformance/model/moment.h"
#include "conformance/monitor/monitor.h"
#include "conformance/monitor/uid_map.h"

namespace pipecheck::conformance {

class CaptureFlow {
 public:
  CaptureFlow(Findings& findings, Monitor& monitor, const Patience& patience)
      : findings_(findings), monitor_(monitor), patience_(patience) {}

  // From a selection to its echo, captures may be of either selection, so none is judged.
  void OnSelection() { changing_ = true; }
  void OnEcho(const PeriodicSelection& echo, const Moment& asked, const Moment& now,
              bool another_is_owed);
  void OnDirectory();
  void OnCapture(const PeriodicCapture& capture, const Place& place, const Moment& now);
  // The selection asks for so many values that the machine may set the pace, not the target.
  bool Heavy() const;
  // The target has had a reason to drop samples.
  void Disturb(TimePoint until) {
    ++disturbances_;
    disturbed_until_ = std::max(disturbed_until_, until);
  }
  // Nothing can be expected of the captures any more.
  void GiveUp() { given_up_ = true, uids_.clear(); }

  std::optional<Overdue> Check(const Moment& now);
  // Whether all that has to flow has done so since `since`, and all else has been silent.
  bool Settled(const Moment& since, const Moment& now, Care care);

  // How long that may take, as far as a walk waits for it.
  Duration UntilNextSample() const {
    return tolerance::kPeriodsForASample * std::min(period_, tolerance::kLongestAwaitedPeriod);
  }
  Duration period() const { return period_; }
  const std::vector<Uid>& uids() const { return uids_; }

 private:
  // Consecutive samples whose rate is judged together.
  struct Block {
    std::uint64_t first_time = 0;
    Duration away{};
    std::uint64_t disturbances = 0;
    int intervals = 0;
    int long_intervals = 0;
    Duration least_delay = Duration::max();  // From a sample's time to its arrival.
    std::optional<Duration> slow_from{};     // Its watched span when its mean became too long.

    // The part of its span in which pipecheck was not away.
    Duration Watched(Duration span, const Moment& now) const { return span - (now.away - away); }
  };
  struct Series {
    std::uint64_t selection = 0;  // It is in use if this is the current one.
    std::uint64_t packet = 0;
    std::uint64_t count = 0;
    std::uint64_t count_after_echo = 0;
    std::uint64_t time = 0;
    int same_times = 0;
    Moment heard{};
    Place place{};
    Block short_block{};
    Block long_block{};
    std::optional<Duration> first_delay{};
  };

  bool Timed() const;
  bool JudgesRate() const;
  void OnSample(Uid uid, Series& series, std::uint64_t time, const Place& place, const Moment& now);
  void OnInterval(Uid uid, Series& series, Duration interval, const Moment& now);
  bool MayCatchUp(Block& block, Duration span, const Moment& now) const;
  void JudgeBlock(Uid uid, Series& series, const Block& block, const Moment& now);
  void FailRate(Uid uid, const Series& series, std::string actual, const char* hint = "");

  Findings& findings_;
  Monitor& monitor_;
  const Patience& patience_;
  UidMap<Series> series_;
  std::vector<Uid> uids_;
  Duration period_{};
  Duration earlier_period_{};
  std::uint64_t selection_ = 0;
  Moment asked_;
  Moment echoed_;
  bool queued_ = false;  // The selection had to wait for an earlier one.
  TimePoint next_check_{};
  Duration usual_delay_{};
  std::uint64_t disturbances_ = 0;
  TimePoint disturbed_until_{};
  std::uint64_t strays_ = 0;
  // Uids that the last echo left out must be silent this long.
  Duration silence_{};
  TimePoint silent_since_{};
  bool rate_shown_ = false;
  bool changing_ = false;
  bool given_up_ = false;
};

}  // namespace pipecheck::conformance
