// Plays targets to a host. Its parts are in host_player*.cc, and player.h is its interface.
#pragma once

#include <map>

#include "conformance/cases/host_ledger.h"
#include "conformance/cases/host_line.h"
#include "conformance/cases/player.h"

namespace pipecheck::conformance {

class HostPlayer {
 public:
  HostPlayer(Trial& trial, const Script& script, const PlayOptions& options)
      : trial_(trial), script_(script), options_(options) {}

  Playing Run();

 private:
  using Wait = Step::Wait;

  // The number of a connection that the player makes for itself.
  static constexpr std::uint32_t kExtraTarget = UINT32_MAX;

  void PlayAll();
  void PlayStep(std::size_t& next);
  bool ToldToCapture() const;
  const HostBlame::Facts& FactsOf(const Step& step) const;
  void Do(HostLine& line, std::span<const Step> steps);

  // Connections.
  void Connect(HostLine& line, std::uint32_t number, const std::optional<Manner>& manner);
  void Dial(HostLine& line);
  void OnCommand(HostLine& line, const Packet& command, const Place& place);
  void Excuse(HostLine& line);
  void HangUp(HostLine& line, Wait wait);
  void Retire(HostLine& line);
  void SetStalled(HostLine& line, bool stalled);
  void Pause(Duration time, std::size_t next);
  void Request(const Step& step);

  // Sending.
  void Send(HostLine& line, std::span<const Step> steps);
  void Cut(HostLine& line, const Bytes& packet, const Step& step, Bytes& piece);
  void Finish(HostLine& line);
  void Write(HostLine& line, ByteView bytes, bool last);
  void StoppedReading(HostLine& line);
  void SendEach(HostLine& line, const std::vector<Bytes>& packets, const Step& step);
  void Serve(HostLine& line, const Step& step);

  // Waiting.
  void Await(HostLine& line, Wait wait);
  void AwaitAll(Wait wait);
  void AwaitReports();
  void AwaitAcknowledgement(HostLine& line);
  bool MayHaveBeenFull(const HostLine& line);
  void Unacknowledged(HostLine& line);
  void Refused(HostLine& line, const char* how);
  void AwaitLargePacket(HostLine& line);
  void TooLarge(HostLine& line, const char* how);
  void DemandRefusal(HostLine& line, const Rule& rule);
  void CheckClaim(HostLine& line, const Subject::Memory& before, std::uint64_t claim);

  // Whether the host still follows a session.
  std::optional<Uid> SendProbe(HostLine& line, bool joined);
  void Probe(HostLine& line, bool joined);
  void Unanswered(HostLine& line, bool selects_for_others);
  bool Compare(const Condition& over);
  HostLine& ConnectExtra();

  // The end.
  void Conclude();
  void ServeTheNext();
  void CheckGrowth();
  void Keep();
  void Tick();
  void AnswerLate(HostLine& line);

  // Faults.
  bool WeBrokeARule() const;
  void Dropped(HostLine& line);
  Breach NotInTime(const char* expected) const;
  [[noreturn]] void Fail(HostLine& line, const Rule& rule, Breach breach);
  [[noreturn]] void FailInReports(const Overdue& fault);
  void NoteFault(const Rule& rule, Symptom symptom, const Scene& scene);
  void NoteFaults();
  std::uint64_t RawNow() const;

  Trial& trial_;
  const Script& script_;
  const PlayOptions& options_;
  Findings& findings_ = trial_.findings();
  Patience patience_{trial_.options().timeout_scale, trial_.options().patience};
  HostWriter writer_{trial_, patience_};
  Playing playing_;
  Walk walk_;
  std::optional<HostBlame> blame_;
  std::size_t step_ = 0;
  Scene scene_;

  Link* first_ = nullptr;  // The connection that starting the host gave, until a target takes it.
  std::map<std::uint32_t, HostLine> lines_;
  std::map<std::uint32_t, std::uint32_t> numbers_;  // The walk's for each link.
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
