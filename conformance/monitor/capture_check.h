// Judges the uids and times of captures, over one session.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "conformance/monitor/clock_check.h"
#include "conformance/monitor/declared_counters.h"
#include "conformance/monitor/echo_check.h"
#include "conformance/monitor/findings.h"
#include "pipecheck/wire/packet.h"

namespace pipecheck::conformance {

class CaptureCheck {
 public:
  CaptureCheck(Findings& findings, const DeclaredCounters& declared, const EchoCheck& echoes,
               ClockCheck& clock)
      : findings_(findings), declared_(declared), echoes_(echoes), clock_(clock) {}

  // With the host's commands in view, captures are judged before the first echo too.
  void HostIsWatched() { host_watched_ = true; }
  bool host_watched() const { return host_watched_; }
  // Values of uids that are not selected, which may still turn out to have been in flight.
  std::uint64_t strays() const { return stray_count_; }

  void OnEcho(const PeriodicSelection& echo);
  void OnCapture(const PeriodicCapture& capture, const Place& place);
  void OnCapture(const JobCapture& capture, const Place& place);
  // For the end of a stream of `packets` packets.
  void Finish(std::uint64_t packets);

 private:
  struct Counter {
    std::uint64_t time = 0;    // Of its last sample.
    std::uint64_t packet = 0;  // The last capture that held it, counting from 1.
    std::uint64_t echo = 0;    // The last echo that held it, counting from 1.
    std::uint64_t sampled_under = 0;
    // On the window's clock: when the host asked for it, and when an echo last left it out.
    std::uint64_t asked_at = 0;
    std::uint64_t dropped_at = 0;

    // Notes that `capture` holds it. True if that was noted before.
    bool RepeatsIn(const Place& capture) {
      return std::exchange(packet, capture.packet + 1) == capture.packet + 1;
    }
  };
  struct Stray {
    Place place;
    std::uint32_t samples = 0;
  };
  // The intervals between samples since the last echo.
  struct Pace {
    std::uint64_t intervals = 0;
    std::uint64_t longest = 0;
    Place place{};
  };

  Counter& Of(Uid uid) { return counters_[uid]; }
  bool CheckTime(std::uint64_t timestamp, const Place& packet, std::uint64_t earliest = 0);
  [[gnu::cold]] void FailRepeat(Uid uid, const Place& pair);
  void OnStray(Uid uid, std::uint64_t timestamp, const Place& pair);
  bool WasJustSelected(Uid uid);
  void FailStray(Uid uid, const Place& pair);
  void JudgePace();
  void JudgePace(const Pace& pace);

  Findings& findings_;
  const DeclaredCounters& declared_;
  const EchoCheck& echoes_;
  ClockCheck& clock_;
  std::uint64_t stray_count_ = 0;
  int empty_captures_ = 0;  // Since the last echo.
  UidMap<Counter> counters_;
  std::map<Uid, Stray> strays_;  // Since the last echo.
  PeriodicSelection echo_;
  std::uint64_t echo_count_ = 0;
  std::map<Uid, Pace> paces_;  // By the first uid of each packet that a sample takes.
  bool host_watched_ = false;
  bool sampled_ = false;
  bool exercised_ = false;
};

}  // namespace pipecheck::conformance
