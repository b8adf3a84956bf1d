// Notes each fault of a host, with where in the walk it came and what may have caused it.
#pragma once

#include <map>

#include "conformance/player/player.h"
#include "conformance/player/session_with_host.h"

namespace pipecheck::conformance {

class HostFaults {
 public:
  HostFaults(CaseRun& run, Playback& playback) : run_(run), playback_(playback) {}

  // The session has a new connection.
  void OnDialled(const SessionWithHost& session) {
    numbers_[session.connection->index()] = session.number;
  }
  // The walk acts on this session now.
  void TurnTo(const SessionWithHost& session) {
    if (session.number != kExtraTarget) scene_.connection = session.number;
  }
  void set_extra_target(bool involved) { scene_.extra_target = involved; }

  // These end the walk.
  [[noreturn]] void Fail(SessionWithHost& session, const Rule& rule, Breach breach,
                         Symptom symptom = Symptom::kSilence);
  [[noreturn]] void FailInReports(const Overdue& fault);
  // The host has closed a connection that it had to keep.
  void Lose(SessionWithHost& session);

  // For what the monitor, the ledger and the run have found since the last time.
  void NoteNewFindings();
  void NoteLoss(const CaseRun::Loss& loss);

 private:
  void Note(const Rule& rule, Symptom symptom, const Scene& scene);

  CaseRun& run_;
  Findings& findings_ = run_.findings();
  Playback& playback_;
  Scene scene_;
  std::map<std::uint32_t, std::uint32_t> numbers_;  // The walk's for each connection.
};

}  // namespace pipecheck::conformance
