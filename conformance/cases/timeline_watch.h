// Switches a target's timeline on and off, and follows what it sends.
#pragma once

#include <functional>
#include <set>
#include <string>

#include "conformance/cases/fake_host.h"

namespace pipecheck::conformance {

class TimelineWatch {
 public:
  // Make it before the acknowledgement.
  explicit TimelineWatch(FakeHost& host);
  ~TimelineWatch() { host_.on_timeline = nullptr; }
  TimelineWatch(const TimelineWatch&) = delete;
  TimelineWatch& operator=(const TimelineWatch&) = delete;

  bool TargetHasOne() const;
  // Switches it on if it is off, and tells whether it is on.
  bool TryToSwitchOn();
  // The same, but ends the case otherwise.
  void RequireOn();
  // Sends 0/7 and waits for silence. Without events before it, silence shows nothing.
  void SwitchOff();
  // Sends 0/6 to a timeline that is off.
  void SwitchOnAgain();

  void AwaitWellKnownLabels();
  // Waits for a few more packets with events, and tells whether they came.
  bool AwaitEvents();
  // Waits for the declarations of what has been referred to so far, and reports those missing.
  void SettleReferences();

  std::uint64_t directories() const { return directories_; }
  bool SawEvents() const { return packets_with_events_ > 1; }

  std::function<void(const TimelineMessage&, const Place&)> on_message;

 private:
  void OnPacket(const Packet& packet, const Place& place);
  bool WaitFor(const Condition& condition, Duration timeout);
  void RequireReadable();

  FakeHost& host_;
  std::set<std::string, std::less<>> well_known_;  // Since it was last switched on.
  std::uint64_t directories_ = 0;
  std::uint64_t packets_ = 0;
  std::uint64_t packets_with_events_ = 0;
  TimePoint last_packet_{};
  Duration longest_gap_{};
  bool flowing_ = false;
  bool damaged_ = false;
};

}  // namespace pipecheck::conformance
