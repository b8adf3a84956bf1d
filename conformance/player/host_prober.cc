#include "conformance/player/host_prober.h"

#include <utility>

#include "conformance/rules/rules.h"
#include "conformance/walk/sample_target.h"

namespace pipecheck::conformance {

using namespace rules;

std::optional<Uid> HostProber::SendProbe(SessionWithHost& session, bool joined) {
  Uid uid = 0;
  Bytes bytes = joined ? session.target->Directory() : Bytes{};
  const Bytes directory = session.target->Probe(uid);
  bytes.insert(bytes.end(), directory.begin(), directory.end());
  sessions_.Write(session, bytes, /*last=*/true);
  sessions_.Await(session, Wait::kReplies);
  return directory.empty() ? std::nullopt : std::optional(uid);
}

void HostProber::Probe(SessionWithHost& session, const ProbeStep& step) {
  if (!session.target || session.excused || session.stalled) return;
  sessions_.Await(session, Wait::kReplies);
  if (!session.open()) return;
  if (session.model.SelectsFromNothing()) {
    findings_.Fail(kHostDeclaredUids,
                   {"no uids once the directory is empty", "It still selects the withdrawn ones.",
                    session.connection->last_write(), "", Symptom::kTiming,
                    "Replaced the counter directory by an empty one."});
  }
  const bool was_capturing = session.model.capturing();
  const bool has_stopped = session.model.ever_selected() && !was_capturing;
  findings_.set_context("Replaced the counter directory by one with a single new counter.");
  const std::optional<Uid> uid = SendProbe(session, step.joined);
  if (!uid || !session.model.selectable() || has_stopped || !probes_ || session.may_drop) return;
  // A selection of what the probe has withdrawn answers an earlier directory.
  const auto answered = [&] {
    return !session.open() || (session.model.reselected() &&
                               (!session.model.capturing() || session.model.Selects(*uid)));
  };
  const Duration usual = run_.patience()(tolerance::kReselection) + 2 * writer_.slowest();
  if (!has_orders && !run_.WaitFor(answered, usual)) {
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

void HostProber::Unanswered(SessionWithHost& session, bool selects_for_others) {
  Breach breach = run_.NotInTime("a new selection");
  breach.place = session.connection->last_write();
  probes_ = false;
  // If it took no new target either, it is held up, and the walk's next steps will show by what.
  const auto extra = sessions_.all().find(kExtraTarget);
  if (sessions_.all().size() > 2 && extra != sessions_.all().end() &&
      !extra->second.model.acknowledged())
    return;
  if (!selects_for_others)
    return findings_.Fail(kHostSelectsAgain, Symptom::kSilence, std::move(breach));
  breach.hint =
      "It selected a new target's counters meanwhile, so it seems to have lost this session.";
  faults_.set_extra_target(false);
  faults_.Fail(session, kHostKeepsSession, std::move(breach));
}

bool HostProber::Compare(const Condition& over) {
  if (!may_compare || sessions_.all().contains(kExtraTarget)) return false;
  SessionWithHost& other = sessions_.ConnectExtra();
  const auto soon = [&](const Condition& condition) {
    const auto stop = [&] { return condition() || over() || !other.open(); };
    return run_.WaitFor(stop, tolerance::kComparison) && condition() && other.open() && !over();
  };
  bool selects = soon([&] { return other.model.acknowledged(); });
  if (selects) {
    sessions_.Write(
        other, other.target->Prepare(Encoder(ByteOrder::kLittle).Encode(PlainDirectory())), true);
    selects = soon([&] { return other.model.capturing(); });
  }
  for (int probes = 0; selects && probes < 2; ++probes) {
    const Uid uid = SendProbe(other, false).value_or(0);
    selects = soon([&] { return other.model.Selects(uid); });
  }
  // It stays if it can, since a hang-up is one more thing that may go wrong.
  if (!other.model.acknowledged()) sessions_.Retire(other);
  return selects;
}

}  // namespace pipecheck::conformance
