// Plays targets to a host. Its parts are in host_player*.cc, and player.h is its interface.
#pragma once

#include <map>

#include "conformance/cases/host_ledger.h"
#include "conformance/cases/player.h"
#include "conformance/cases/session_with_host.h"

namespace pipecheck::conformance {

class HostPlayer {
 public:
  HostPlayer(CaseRun& run, const Script& script, const PlayOptions& options)
      : run_(run), script_(script), options_(options) {}

  Playback Run();

 private:
  using Wait = Step::Wait;

  // The number of a connection that the player makes for itself.
  static constexpr std::uint32_t kExtraTarget = UINT32_MAX;

  void PlayAll();
  void PlayStep(std::size_t& next);
  bool ToldToCapture() const;
  const HostBlame::Facts& FactsOf(const Step& step) const;
  void Do(SessionWithHost& session, std::span<const Step> steps);

  // Connections.
  void Connect(SessionWithHost& session, std::uint32_t number, const std::optional<Manner>& manner);
  void Dial(SessionWithHost& session);
  void OnCommand(SessionWithHost& session, const Packet& command, const Place& place);
  void Excuse(SessionWithHost& session);
  void HangUp(SessionWithHost& session, Wait wait);
  void Retire(SessionWithHost& session);
  void SetStalled(SessionWithHost& session, bool stalled);
  void Pause(Duration time, std::size_t next);
  void Request(const Step& step);

  // Sending.
  void Send(SessionWithHost& session, std::span<const Step> steps);
  void Cut(SessionWithHost& session, const Bytes& packet, const Step& step, Bytes& piece);
  void Finish(SessionWithHost& session);
  void Write(SessionWithHost& session, ByteView bytes, bool last);
  void StoppedReading(SessionWithHost& session);
  void SendEach(SessionWithHost& session, const std::vector<Bytes>& packets, const Step& step);
  void Serve(SessionWithHost& session, const Step& step);

  // Waiting.
  void Await(SessionWithHost& session, Wait wait);
  void AwaitAll(Wait wait);
  void AwaitReports();
  void AwaitAcknowledgement(SessionWithHost& session);
  bool MayHaveBeenFull(const SessionWithHost& session);
  void Unacknowledged(SessionWithHost& session);
  void Refused(SessionWithHost& session, const char* how);
  void AwaitLargePacket(SessionWithHost& session);
  void TooLarge(SessionWithHost& session, const char* how);
  void DemandRefusal(SessionWithHost& session, const Rule& rule);
  void CheckClaim(SessionWithHost& session, const Subject::Memory& before, std::uint64_t claim);

  // Whether the host still follows a session.
  std::optional<Uid> SendProbe(SessionWithHost& session, bool joined);
  void Probe(SessionWithHost& session, bool joined);
  void Unanswered(SessionWithHost& session, bool selects_for_others);
  bool Compare(const Condition& over);
  SessionWithHost& ConnectExtra();

  // The end.
  void Conclude();
  void ServeTheNext();
  void CheckGrowth();
  void Keep();
  void Tick();
  void AnswerLate(SessionWithHost& session);

  // Faults.
  bool WeBrokeARule() const;
  void Dropped(SessionWithHost& session);
  Breach NotInTime(const char* expected) const;
  [[noreturn]] void Fail(SessionWithHost& session, const Rule& rule, Breach breach,
                         Symptom symptom = Symptom::kSilence);
  [[noreturn]] void FailInReports(const Overdue& fault);
  void NoteFault(const Rule& rule, Symptom symptom, const Scene& scene);
  void NoteFaults();
  std::uint64_t RawNow() const;

  CaseRun& run_;
  const Script& script_;
  const PlayOptions& options_;
  Findings& findings_ = run_.findings();
  Patience patience_{run_.options().timeout_scale, run_.options().patience};
  HostWriter writer_{run_, patience_};
  Playback playback_;
  Walk walk_;
  std::optional<HostBlame> blame_;
  std::size_t step_ = 0;
  Scene scene_;

  MonitoredConnection* first_ =
      nullptr;  // The connection that starting the host gave, until a target takes it.
  std::map<std::uint32_t, SessionWithHost> sessions_;
  std::map<std::uint32_t, std::uint32_t> numbers_;  // The walk's for each connection.
  std::deque<TimePoint> ends_;                      // Of the latest sessions.
  std::int64_t ended_ = 0;
  std::size_t most_at_once_ = SIZE_MAX;
  Growth growth_;

  std::optional<Adapter> adapter_;
  std::optional<HostLedger> ledger_;
  std::optional<Orders> orders_;

  TimePoint started_{};
  Duration raw_offset_{};
  Duration refusal_wait_ = 1s;
  std::set<std::uint32_t> families_sent_;
  int vain_waits_ = 0;
  bool probes_ = true;
  bool has_limit_ = false;
};

}  // namespace pipecheck::conformance
