// Finds an answer to a command that must change nothing. A target may send a directory or its
// structure again at any time, so only what keeps following that command, and nothing else, counts.
#pragma once

#include <array>
#include <bitset>
#include <map>
#include <optional>

#include "conformance/model/moment.h"
#include "conformance/monitor/timeline_activity.h"

namespace pipecheck::conformance {

class Reactions {
 public:
  // After the parts of TimelineActivity.
  enum Repeat : std::uint8_t {
    kTimelineDirectory = TimelineActivity::kParts,
    kCounterDirectory,
    kRepeats
  };

  Reactions(Findings& findings, const Patience& patience)
      : findings_(findings), patience_(patience) {}

  // `rule` says that this command changes nothing, or is null.
  void OnCommand(const Rule* rule, const Place& place);
  // The target has a reason to declare things again from now on, for a while.
  void Excuse(const Moment& now) {
    excused_until_ = now.watched() + patience_(tolerance::kRedeclaring);
  }
  void OnRead(const Moment& now);
  void OnRepeat(std::size_t repeat, const Moment& now);
  bool Settled(const Moment& now) const {
    return rule_ == nullptr || (read_ && now.watched() >= *read_ + tolerance::kReactionWait);
  }
  void Finish();

 private:
  struct Suspect {
    std::array<int, kRepeats> commands{};  // How many of them each repeat has followed.
    Place place{};
  };

  Findings& findings_;
  const Patience& patience_;
  const Rule* rule_ = nullptr;
  Place command_;
  std::optional<TimePoint> read_;
  TimePoint excused_until_{};
  std::bitset<kRepeats> followed_;  // The latest command.
  std::bitset<kRepeats> unprovoked_;
  std::map<const Rule*, Suspect> suspects_;
};

}  // namespace pipecheck::conformance
