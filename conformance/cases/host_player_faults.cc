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

void HostPlayer::Dropped(HostLine& line) {
  if (line.large) return TooLarge(line, "It closed the connection.");
  if (line.may_drop || (!line.target && WeBrokeARule())) return void(line.excused = true);
  if (line.number != kExtraTarget) scene_.connection = line.number;
  trial_.on_tick = nullptr;
  line.link->vital = true;
  trial_.Linger({});
}

Breach HostPlayer::NotInTime(const char* expected) const {
  return {expected, "That did not happen within " + Describe(patience_.ForAnswer()) + "."};
}

void HostPlayer::Fail(HostLine& line, const Rule& rule, Breach breach) {
  if (line.number != kExtraTarget) scene_.connection = line.number;
  if (line.open() && !line.excused) {
    if (!breach.place) breach.place = line.link->last_write();
    // A command that could not be decoded may have been the one that was awaited.
    trial_.Require(!findings_.Failed(kHostWellFormed), "it breaks host.well-formed-commands");
    line.link->vital = true;
    trial_.CheckThatFramingHolds();
  }
  findings_.Fail(rule, std::move(breach));
  NoteFault(rule, Symptom::kSilence, scene_);
  trial_.Abandon(fmt::format("it breaks {}", rule.id));
}

void HostPlayer::FailInReports(const Overdue& fault) {
  findings_.set_context("Told it to capture.");
  findings_.Fail(*fault.rule, fault.breach);
  NoteFaults();
  trial_.Abandon(fmt::format("it breaks {}", fault.rule->id));
}

void HostPlayer::NoteFault(const Rule& rule, Symptom symptom, const Scene& scene) {
  Fault fault{symptom, &rule, {}, playing_.walk.steps.size(), scene};
  if (blame_) {
    const std::vector<Provocation> suspects = blame_->Suspects(symptom, rule, fault.steps, scene);
    if (!suspects.empty()) fault.provocation = suspects.front();
  }
  playing_.faults[std::string(rule.id)] = std::move(fault);
}

// For what the monitor and the ledger have found since the last time.
void HostPlayer::NoteFaults() {
  playing_.ForNewFindings(findings_.outcome().findings, [&](const reports::Finding& finding) {
    NoteFault(*FindRule(finding.rule), Symptom::kBytes,
              {finding.place ? numbers_[finding.place->connection] : scene_.connection});
  });
}

std::uint64_t HostPlayer::RawNow() const {
  return static_cast<std::uint64_t>((trial_.Now() + raw_offset_).time_since_epoch().count());
}

}  // namespace pipecheck::conformance
