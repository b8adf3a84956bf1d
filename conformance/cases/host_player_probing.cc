// Whether the host still follows a session.

#include "conformance/cases/host_player.h"
#include "conformance/model/sample_target.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {

using namespace rules;

std::optional<Uid> HostPlayer::SendProbe(SessionWithHost& session, bool joined) {
  Uid uid = 0;
  Bytes bytes = joined ? session.target->Directory() : Bytes{};
  const Bytes directory = session.target->Probe(uid);
  bytes.insert(bytes.end(), directory.begin(), directory.end());
  Write(session, bytes, /*last=*/true);
  Await(session, Wait::kReplies);
  return directory.empty() ? std::nullopt : std::optional(uid);
}

// A host that was given no orders is free not to select. So its silence counts only if it is
// capturing from this target, or selects for a plain target at the same moment.
void HostPlayer::Probe(SessionWithHost& session, bool joined) {
  if (!session.target || session.excused || session.stalled) return;
  Await(session, Wait::kReplies);
  if (!session.open()) return;
  const bool was_capturing = session.model.capturing();
  const bool has_stopped = session.model.ever_selected() && !was_capturing;
  findings_.set_context("Replaced the counter directory by one with a single new counter.");
  const std::optional<Uid> uid = SendProbe(session, joined);
  if (!uid || !session.model.selectable() || has_stopped || !probes_ || session.may_drop) return;
  // A selection of what the probe has withdrawn answers an earlier directory.
  const auto answered = [&] {
    return !session.open() || (session.model.reselected() &&
                               (!session.model.capturing() || session.model.Selects(*uid)));
  };
  if (!ledger_ && !run_.WaitFor(answered, run_.Window(500ms) + 2 * writer_.slowest())) {
    const bool selects_for_others = Compare(answered);
    if ((selects_for_others || was_capturing) && !writer_.AwaitCommands(session, answered))
      return Unanswered(session, selects_for_others);
    probes_ = answered();
  }
  if (!session.open() || !session.model.Selects(*uid)) return;
  if (was_capturing) findings_.Exercise(kHostSelectsAgain);
  if (auto breach = session.model.StaleUids())
    findings_.Fail(kHostDeclaredUids, std::move(*breach));
}

void HostPlayer::Unanswered(SessionWithHost& session, bool selects_for_others) {
  Breach breach = NotInTime("a new selection");
  breach.place = session.connection->last_write();
  probes_ = false;
  // If it took no new target either, it is held up, and the walk's next steps will show by what.
  const auto extra = sessions_.find(kExtraTarget);
  if (sessions_.size() > 2 && extra != sessions_.end() && !extra->second.model.acknowledged())
    return;
  if (!selects_for_others)
    return findings_.Fail(kHostSelectsAgain, Symptom::kSilence, std::move(breach));
  breach.hint =
      "It selected a new target's counters meanwhile, so it seems to have lost this session.";
  scene_.extra_target = false;
  Fail(session, kHostKeepsSession, std::move(breach));
}

// Whether the host selects after each directory of a plain target, before `over`.
bool HostPlayer::Compare(const Condition& over) {
  if (walk_.alone || sessions_.contains(kExtraTarget)) return false;
  SessionWithHost& other = ConnectExtra();
  const auto soon = [&](const Condition& condition) {
    const auto stop = [&] { return condition() || over() || !other.open(); };
    return run_.WaitFor(stop, run_.Window(1s)) && condition() && other.open() && !over();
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

SessionWithHost& HostPlayer::ConnectExtra() {
  scene_.extra_target = true;
  SessionWithHost& session = sessions_[kExtraTarget];
  Connect(session, kExtraTarget, Manner{});
  if (!session.open()) return session;
  Write(session, session.target->Prepare(Encoder(ByteOrder::kLittle).Encode(SampleMetadata())),
        true);
  return session;
}

}  // namespace pipecheck::conformance
