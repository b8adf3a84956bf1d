#include "conformance/player/host_faults.h"

#include <utility>

#include "conformance/blame/host_blame.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {

using namespace rules;

void HostFaults::Fail(SessionWithHost& session, const Rule& rule, Breach breach, Symptom symptom) {
  TurnTo(session);
  if (session.open() && !session.excused) {
    if (!breach.place) breach.place = session.connection->last_write();
    // A command that could not be decoded may have been the one that was awaited.
    run_.Require(!findings_.Failed(kHostWellFormed), StoppedBy(kHostWellFormed.id));
    session.connection->vital = true;
    run_.CheckThatFramingHolds();
  }
  findings_.Fail(rule, symptom, std::move(breach));
  Note(rule, Symptom::kSilence, scene_);
  run_.Abandon(StoppedBy(rule.id));
}

void HostFaults::FailInReports(const Overdue& fault) {
  findings_.set_context("Told it to capture.");
  findings_.Fail(*fault.rule, fault.breach);
  NoteNewFindings();
  run_.Abandon(StoppedBy(fault.rule->id));
}

void HostFaults::Lose(SessionWithHost& session) {
  TurnTo(session);
  run_.on_tick = nullptr;
  session.connection->vital = true;
  run_.Glance();
}

void HostFaults::NoteNewFindings() {
  playback_.ForNewFindings(findings_.outcome().findings, [&](const reports::Finding& finding) {
    Note(*FindRule(finding.rule), Symptom::kBytes,
         {finding.place ? numbers_[finding.place->connection] : scene_.connection});
  });
}

void HostFaults::NoteLoss(const CaseRun::Loss& loss) {
  playback_.lost_after = loss.after;
  playback_.end_unexplained = !loss.ending.known || loss.ending.normal;
  Note(*loss.rule, loss.symptom, scene_);
}

void HostFaults::Note(const Rule& rule, Symptom symptom, const Scene& scene) {
  playback_.faults[std::string(rule.id)] = {
      .symptom = symptom,
      .by_itself = &rule,
      .steps = playback_.walk.steps.size(),
      .suspects = SuspectsIn(playback_.walk, symptom, rule, scene),
      .scene = scene};
}

}  // namespace pipecheck::conformance
