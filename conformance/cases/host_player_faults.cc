// How a fault of the host is noted.

#include <algorithm>

#include <fmt/format.h>

#include "conformance/cases/host_player.h"
#include "conformance/monitor/describe.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {

using namespace rules;

// Hosts must accept Arm NN's short directory, and what only gator's tables mangle.
bool HostPlayer::WeBrokeARule() const {
  return std::ranges::any_of(findings_.own_breaches(), [](const Rule* rule) {
    return rule->level == reports::Level::kMust || rule == &kTimelineForm;
  });
}

void HostPlayer::Dropped(SessionWithHost& session) {
  if (session.large) return TooLarge(session, "It closed the connection.");
  if (session.may_drop || (!session.target && WeBrokeARule())) return void(session.excused = true);
  if (session.number != kExtraTarget) scene_.connection = session.number;
  run_.on_tick = nullptr;
  session.connection->vital = true;
  run_.Linger({});
}

Breach HostPlayer::NotInTime(const char* expected) const {
  return {expected, "That did not happen within " + Describe(patience_.ForAnswer()) + "."};
}

void HostPlayer::Fail(SessionWithHost& session, const Rule& rule, Breach breach, Symptom symptom) {
  if (session.number != kExtraTarget) scene_.connection = session.number;
  if (session.open() && !session.excused) {
    if (!breach.place) breach.place = session.connection->last_write();
    // A command that could not be decoded may have been the one that was awaited.
    run_.Require(!findings_.Failed(kHostWellFormed), StoppedBy(kHostWellFormed.id));
    session.connection->vital = true;
    run_.CheckThatFramingHolds();
  }
  findings_.Fail(rule, symptom, std::move(breach));
  NoteFault(rule, Symptom::kSilence, scene_);
  run_.Abandon(StoppedBy(rule.id));
}

void HostPlayer::FailInReports(const Overdue& fault) {
  findings_.set_context("Told it to capture.");
  findings_.Fail(*fault.rule, fault.breach);
  NoteFaults();
  run_.Abandon(StoppedBy(fault.rule->id));
}

void HostPlayer::NoteFault(const Rule& rule, Symptom symptom, const Scene& scene) {
  Fault fault{symptom, &rule, {}, playback_.walk.steps.size(), scene};
  if (blame_) {
    const std::vector<Provocation> suspects = blame_->Suspects(symptom, rule, fault.steps, scene);
    if (!suspects.empty()) fault.provocation = suspects.front();
  }
  playback_.faults[std::string(rule.id)] = std::move(fault);
}

// For what the monitor and the ledger have found since the last time.
void HostPlayer::NoteFaults() {
  playback_.ForNewFindings(findings_.outcome().findings, [&](const reports::Finding& finding) {
    NoteFault(*FindRule(finding.rule), Symptom::kBytes,
              {finding.place ? numbers_[finding.place->connection] : scene_.connection});
  });
}

std::uint64_t HostPlayer::RawNow() const {
  return static_cast<std::uint64_t>((run_.Now() + raw_offset_).time_since_epoch().count());
}

}  // namespace pipecheck::conformance
