// The limits that a host has shown, and whether what it holds stays within bounds: sessions at
// once, large packets, claimed lengths, and growth over many sessions.
#pragma once

#include <deque>

#include "conformance/model/growth.h"
#include "conformance/player/host_faults.h"
#include "conformance/player/host_writer.h"

namespace pipecheck::conformance {

class HostLimits {
 public:
  HostLimits(CaseRun& run, HostWriter& writer, HostFaults& faults)
      : run_(run), writer_(writer), faults_(faults) {}

  // False once the host has refused a session with so many others open.
  bool HasRoomBeside(std::size_t others) const { return others < most_at_once_; }
  bool has_refused() const { return most_at_once_ != SIZE_MAX; }
  void LimitDescriptors();
  // How many sessions have ended so lately that the host may still count them.
  std::size_t RecentEnds();
  void OnEnded();
  // Whether sessions that had ended can have filled the host, when it closed this connection.
  bool MayHaveBeenFull(const SessionWithHost& session);
  // The host is at its limit of sessions. The walk goes on without those that don't fit.
  void OnRefused(const SessionWithHost& session, const char* how);

  void AwaitLargePacket(const SessionWithHost& session);
  void OnTooLarge(SessionWithHost& session, const char* how);
  // A header has claimed a body of this length.
  void CheckClaim(SessionWithHost& session, const process::Subject::Memory& before,
                  std::uint64_t claim);
  bool NeedsMoreSessions();
  // At the end of a walk. It does nothing after a short one.
  void CheckGrowth();

 private:
  // How many more plain targets the host acknowledges at once, up to `count`. They leave again.
  std::size_t RoomFor(std::size_t count);

  CaseRun& run_;
  Findings& findings_ = run_.findings();
  const Patience& patience_ = run_.patience();
  HostWriter& writer_;
  HostFaults& faults_;
  std::deque<TimePoint> ends_;  // Of the latest sessions.
  std::int64_t ended_ = 0;
  std::size_t most_at_once_ = SIZE_MAX;
  bool has_limit_ = false;
  Growth growth_;
};

}  // namespace pipecheck::conformance
