// Whether the host still follows a session.

#include "conformance/cases/host_player.h"
#include "conformance/model/sample_target.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {

using namespace rules;

std::optional<Uid> HostPlayer::SendProbe(HostLine& line, bool joined) {
  Uid uid = 0;
  Bytes bytes = joined ? line.target->Directory() : Bytes{};
  const Bytes directory = line.target->Probe(uid);
  bytes.insert(bytes.end(), directory.begin(), directory.end());
  Write(line, bytes, /*last=*/true);
  Await(line, Wait::kReplies);
  return directory.empty() ? std::nullopt : std::optional(uid);
}

// A host that was given no orders is free not to select. So its silence counts only if it is
// capturing from this target, or selects for a plain target at the same moment.
void HostPlayer::Probe(HostLine& line, bool joined) {
  if (!line.target || line.excused || line.stalled) return;
  Await(line, Wait::kReplies);
  if (!line.open()) return;
  const bool was_capturing = line.model.capturing();
  const bool has_stopped = line.model.ever_selected() && !was_capturing;
  findings_.set_context("Replaced the counter directory by one with a single new counter.");
  const std::optional<Uid> uid = SendProbe(line, joined);
  if (!uid || !line.model.selectable() || has_stopped || !probes_ || line.may_drop) return;
  // A selection of what the probe has withdrawn answers an earlier directory.
  const auto answered = [&] {
    return !line.open() ||
           (line.model.reselected() && (!line.model.capturing() || line.model.Selects(*uid)));
  };
  if (!ledger_ && !trial_.WaitFor(answered, trial_.Window(500ms) + 2 * writer_.slowest())) {
    const bool selects_for_others = Compare(answered);
    if ((selects_for_others || was_capturing) && !writer_.AwaitCommands(line, answered))
      return Unanswered(line, selects_for_others);
    probes_ = answered();
  }
  if (!line.open() || !line.model.Selects(*uid)) return;
  if (was_capturing) findings_.Exercise(kHostSelectsAgain);
  if (auto breach = line.model.StaleUids()) findings_.Fail(kHostDeclaredUids, std::move(*breach));
}

void HostPlayer::Unanswered(HostLine& line, bool selects_for_others) {
  Breach breach = NotInTime("a new selection");
  breach.place = line.link->last_write();
  probes_ = false;
  // If it took no new target either, it is held up, and the walk's next steps will show by what.
  const auto extra = lines_.find(kExtraTarget);
  if (lines_.size() > 2 && extra != lines_.end() && !extra->second.model.acknowledged()) return;
  if (!selects_for_others) return findings_.Fail(kHostSelectsAgain, std::move(breach));
  breach.hint = "It selected for a plain target meanwhile, so it seems to have lost this session.";
  scene_.extra_target = false;
  Fail(line, kHostKeepsSession, std::move(breach));
}

// Whether the host selects after each directory of a plain target, before `over`.
bool HostPlayer::Compare(const Condition& over) {
  if (walk_.alone || lines_.contains(kExtraTarget)) return false;
  HostLine& other = ConnectExtra();
  const auto soon = [&](const Condition& condition) {
    const auto stop = [&] { return condition() || over() || !other.open(); };
    return trial_.WaitFor(stop, trial_.Window(1s)) && condition() && other.open() && !over();
  };
  bool selects = soon([&] { return other.model.acknowledged(); });
  if (selects) {
    Write(other, other.target->Prepare(Encoder(ByteOrder::kLittle).Encode(PlainDirectory())), true);
    selects = soon([&] { return other.model.capturing(); });
  }
  for (int probes = 0; selects && probes < 2; ++probes) {
    const Uid uid = SendProbe(other, false).value_or(0);
    selects = soon([&] { return other.model.Selects(uid); });
  }
  // It stays if it can, since a hang-up is one more thing that may go wrong.
  if (!other.model.acknowledged()) Retire(other);
  return selects;
}

HostLine& HostPlayer::ConnectExtra() {
  scene_.extra_target = true;
  HostLine& line = lines_[kExtraTarget];
  Connect(line, kExtraTarget, Manner{});
  if (!line.open()) return line;
  Write(line, line.target->Prepare(Encoder(ByteOrder::kLittle).Encode(SampleMetadata())), true);
  return line;
}

}  // namespace pipecheck::conformance
