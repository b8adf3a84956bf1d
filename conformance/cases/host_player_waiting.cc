// What the host owes a target, and how long it may take.

#include <algorithm>

#include <fmt/format.h>

#include "conformance/cases/host_player.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {

using namespace rules;

void HostPlayer::Await(SessionWithHost& session, Wait wait) {
  if (wait >= Wait::kReplies) AwaitAcknowledgement(session);
  if (wait == Wait::kNothing || !session.open() || session.busy) return;
  if (!writer_.AwaitRead(session)) StoppedReading(session);
  if (wait < Wait::kReplies || session.excused || session.may_drop) return;
  if (session.large) AwaitLargePacket(session);
  if (orders_ && session.target && session.open()) {
    const auto disobedience = [&] { return session.model.Disobedience(*orders_); };
    if (!writer_.AwaitCommands(session, [&] { return !disobedience(); }))
      Fail(session, kHostSelectsWhenTold, disobedience().value_or(Breach{}));
    if (session.model.capturing()) findings_.Exercise(kHostSelectsWhenTold);
  }
  if (wait == Wait::kEvidence) AwaitReports();
}

void HostPlayer::AwaitAll(Wait wait) {
  for (auto& [number, session] : sessions_) Await(session, wait);
}

void HostPlayer::AwaitReports() {
  while (ledger_ && ledger_->Owes()) {
    if (writer_.Await(
            [&, paid = ledger_->paid()] { return ledger_->paid() != paid || !ledger_->Owes(); }))
      continue;
    FailInReports(ledger_->Missing());
  }
}

void HostPlayer::AwaitAcknowledgement(SessionWithHost& session) {
  if (!session.greeted || session.excused || session.stalled || (session.busy && session.open()))
    return;
  const TimePoint give_up = run_.Now() + patience_.ForAnswer();
  while (session.connection != nullptr && !session.model.acknowledged()) {
    const bool slow = run_.Now() > session.opened + 1500ms;
    writer_.Await([&] { return session.model.acknowledged() || !session.open(); });
    if (session.model.acknowledged() || session.connection == nullptr) break;
    if (!session.target || session.open() || session.others >= kSessionsThatMustFit ||
        run_.Now() > give_up || (!slow && !MayHaveBeenFull(session)))
      return Unacknowledged(session);
    run_.Linger(250ms);
    run_.Retire(*std::exchange(session.connection, nullptr));
    session.busy = false;
    Dial(session);
    if (session.open()) writer_.Write(session, session.greeting);
  }
  if (!session.model.acknowledged()) return;
  session.greeting = {};
  findings_.Exercise(kHostAcknowledges);
  if (session.others + 1 >= kSessionsThatShouldFit) findings_.Exercise(kHostManyTargets);
}

// Whether sessions that had ended can have filled the host, when it closed this connection.
bool HostPlayer::MayHaveBeenFull(const SessionWithHost& session) {
  constexpr std::size_t kMostTried = 64;
  if (session.others + session.recent < kSessionsThatMustFit) return false;
  if (has_limit_ || session.recent >= kMostTried) return true;
  const std::size_t room = writer_.RoomFor(session.recent + 1);
  if (room > session.recent) return false;
  // It has a limit. That explains nothing if it frees a session as soon as that ends.
  has_limit_ = room < 3;
  for (int round = 0; round < 3 && !has_limit_; ++round) {
    run_.Linger(20ms);
    has_limit_ = writer_.RoomFor(room) < room;
  }
  return has_limit_;
}

void HostPlayer::Unacknowledged(SessionWithHost& session) {
  const bool closed = !session.open();
  if (session.others >= kSessionsThatMustFit)
    return Refused(session, closed ? "It closed the next." : "It left the next waiting.");
  if (closed) return Dropped(session);
  Fail(session, kHostAcknowledges, NotInTime("an acknowledgement (0/1)"));
}

// The host is at its limit of sessions. The walk goes on without those that don't fit.
void HostPlayer::Refused(SessionWithHost& session, const char* how) {
  most_at_once_ = session.others;
  const bool closed = session.connection != nullptr && !session.open();
  const Symptom symptom = closed ? Symptom::kHangUp : Symptom::kSilence;
  Retire(session);
  if (session.others >= kSessionsThatShouldFit) return;
  findings_.set_context("Connected many targets at once.");
  findings_.Fail(kHostManyTargets, symptom,
                 {fmt::format("{} sessions at once", kSessionsThatShouldFit),
                  fmt::format("It served {}. {}", session.others, how)});
}

void HostPlayer::AwaitLargePacket(SessionWithHost& session) {
  run_.Linger(run_.Window(200ms));
  if (!session.open()) return;
  findings_.Exercise(kHostLargePackets);
}

void HostPlayer::TooLarge(SessionWithHost& session, const char* how) {
  findings_.Fail(kHostLargePackets, session.open() ? Symptom::kSilence : Symptom::kHangUp,
                 {"it to accept the packet", how, session.connection->last_write()});
  session.large = false;
  session.excused = true;
  if (ledger_) ledger_->Excuse(session.connection->index());
}

void HostPlayer::DemandRefusal(SessionWithHost& session, const Rule& rule) {
  const auto acknowledged = [&] {
    return session.heard.size() >= 4 &&
           std::ranges::any_of(std::array{ByteOrder::kLittle, ByteOrder::kBig}, [&](auto order) {
             return PacketType{Load<std::uint32_t>(session.heard.data(), order)} ==
                    PacketType::kAcknowledgement;
           });
  };
  run_.WaitFor([&] { return acknowledged() || !session.open(); },
               run_.Window(std::exchange(refusal_wait_, 50ms)));
  findings_.Exercise(rule);
  if (acknowledged() && session.connection != nullptr)
    findings_.Fail(rule, {"no acknowledgement", "It sent one.", session.connection->last_write()});
}

void HostPlayer::CheckClaim(SessionWithHost& session, const Subject::Memory& before,
                            std::uint64_t claim) {
  if (claim < (256U << 20)) return;  // A smaller one can't be told from other growth.
  // Filling memory takes time, so it is watched until it stops growing.
  Subject::Memory after = before;
  std::uint64_t earlier = 0;
  do {
    earlier = after.resident;
    run_.Linger(run_.Window(400ms));
    after = run_.subject().PeakMemory().value_or(before);
  } while (after.resident > earlier + (1 << 20) && after.resident < before.resident + claim / 4);
  const std::uint64_t used = std::max(after.resident, before.resident) - before.resident;
  const std::uint64_t reserved = std::max(after.reserved, before.reserved) - before.reserved;
  // A new thread's stack counts as allocated.
  if (used < claim / 4 && reserved < claim / 4 * 3) return;
  Fail(session, kHostSurvivesGreedy,
       {"its memory to grow with the bytes that arrive",
        fmt::format("It grew by {} MiB.", std::max(used, reserved) >> 20),
        session.connection->last_write()},
       Symptom::kGrowth);
}

}  // namespace pipecheck::conformance
