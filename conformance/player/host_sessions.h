// The targets that are connected to a host: how they come and go, write, and wait for what they
// are owed.
#pragma once

#include <map>
#include <set>

#include "conformance/player/host_adapter.h"
#include "conformance/player/host_limits.h"

namespace pipecheck::conformance {

class HostSessions {
 public:
  HostSessions(CaseRun& run, HostWriter& writer, HostFaults& faults, HostAdapter& adapter,
               HostLimits& limits)
      : run_(run), writer_(writer), faults_(faults), adapter_(adapter), limits_(limits) {}

  // Starts the host.
  void Begin();
  // After each look at the connections.
  void Tick();

  // By the walk's numbers.
  std::map<std::uint32_t, SessionWithHost>& all() { return sessions_; }
  // Whether a packet of that family has been sent.
  bool HasSent(std::uint32_t family) const { return families_sent_.contains(family); }
  // In nanoseconds of the host's CLOCK_MONOTONIC_RAW.
  std::uint64_t RawNow() const;

  SessionWithHost& Connect(std::uint32_t number, const std::optional<Manner>& manner);
  // A plain target of the player's own, which has sent its metadata.
  SessionWithHost& ConnectExtra();
  // From now on the host may do what it likes with this connection.
  void Excuse(SessionWithHost& session);
  void SetStalled(SessionWithHost& session, bool stalled);
  void HangUp(SessionWithHost& session, Wait wait);
  void Retire(SessionWithHost& session);

  // `last` if the bytes end a packet.
  void Write(SessionWithHost& session, ByteView bytes, bool last);
  // Writes the rest of an unfinished packet.
  void Finish(SessionWithHost& session);

  void Await(SessionWithHost& session, Wait wait);
  void AwaitAll(Wait wait);
  void AwaitAcknowledgement(SessionWithHost& session);

 private:
  void Dial(SessionWithHost& session);
  void AnswerLate(SessionWithHost& session);

  // The ways in which a host can give up on a target.
  void Refused(SessionWithHost& session, const char* how);
  void TooLarge(SessionWithHost& session, const char* how);
  void Unacknowledged(SessionWithHost& session);
  void StoppedReading(SessionWithHost& session);
  void Dropped(SessionWithHost& session);

  CaseRun& run_;
  Findings& findings_ = run_.findings();
  const Patience& patience_ = run_.patience();
  HostWriter& writer_;
  HostFaults& faults_;
  HostAdapter& adapter_;
  HostLimits& limits_;
  std::map<std::uint32_t, SessionWithHost> sessions_;
  // The connection that starting the host gave, until a target takes it.
  MonitoredConnection* first_ = nullptr;
  TimePoint started_{};
  Duration raw_offset_{};
  std::set<std::uint32_t> families_sent_;
};

}  // namespace pipecheck::conformance
