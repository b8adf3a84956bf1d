// The specification's session table as code, for one connection of a target. From what the host has
// done so far, it says what is owed, what must be flowing and what must be silent. It has no I/O.
#pragma once

#include <optional>

#include "conformance/model/capture_flow.h"
#include "conformance/model/owed_replies.h"
#include "conformance/model/reactions.h"
#include "conformance/model/timeline_flow.h"

namespace pipecheck::conformance {

class TargetModel {
 public:
  // The monitor must have seen each packet before the model does.
  TargetModel(Findings& findings, Monitor& monitor, const Patience& patience,
              const Moment& connected);

  void OnCommand(const Packet& command, const Place& place, const Moment& now);
  // The target has read all commands so far.
  void OnRead(const Moment& now);
  void OnPacket(const Packet& packet, const Place& place, const Moment& now);
  // The host has not kept up, so the target may have dropped data.
  void Disturb(TimePoint until);
  // The machine has set the pace of the samples so far. That is no reason to drop anything else.
  void ExcuseRate() { captures_.Disturb({}); }
  // The host has sent something malformed, which the target may have read in any way.
  void Distrust();

  // Call it often. Faults that leave the session usable go straight to the findings.
  std::optional<Overdue> Check(const Moment& now);
  bool Owes(const Moment& now, Care care) const { return replies_.Holds(now, care); }
  // Whether nothing is owed, and all that must flow or be silent has shown that since `since`.
  bool Settled(const Moment& since, const Moment& now, Care care);
  // Judges what only the end of a walk shows.
  void Finish();

  const std::optional<Metadata>& metadata() const { return metadata_; }
  const std::optional<CounterDirectory>& directory() const { return directory_; }
  // Counts the replies that have come.
  std::uint64_t replies() const { return replies_.taken(); }
  bool acknowledged() const { return acknowledged_; }
  // By its version table, or by what it has done.
  bool Obeys(PacketType command) const;
  bool HasTimeline() const;
  const CaptureFlow& captures() const { return captures_; }
  const TimelineFlow& timeline() const { return timeline_; }

 private:
  void Owe(PacketType type, const Rule& rule, const Place& command, const Moment& now);
  void OnMetadata(const Packet& packet, const Place& place, const Moment& now);
  void OnDirectory(const Packet& packet, const Place& place, const Moment& now);
  void OnEcho(const Packet& packet, const Place& place, const Moment& now);
  void OnTimelinePacket(PacketType type, const Place& place, const Moment& now);

  Findings& findings_;
  Monitor& monitor_;
  const Patience& patience_;
  OwedReplies replies_{findings_, patience_};
  CaptureFlow captures_{findings_, monitor_, patience_};
  TimelineFlow timeline_{findings_, monitor_, patience_};
  Reactions reactions_{findings_, patience_};

  std::optional<Metadata> metadata_;
  std::optional<CounterDirectory> directory_;
  decltype(TimelineActivity::repeats) repeats_{};
  Moment connected_;
  std::string command_;  // The latest, as a sentence.
  std::int64_t metadata_copies_ = 0;
  int copies_in_session_ = 0;
  int unlisted_selections_ = 0;
  bool acknowledged_ = false;
  bool answered_ = false;  // The acknowledgement has had its directory.
  bool early_commands_ = false;
  bool distrusted_ = false;
  bool echoes_ = false;
  bool directory_changed_ = false;  // Since the last echo.
};

}  // namespace pipecheck::conformance
