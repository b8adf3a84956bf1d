// What the host owes a target, and how long it may take.

#include <algorithm>

#include <fmt/format.h>

#include "conformance/cases/host_player.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {

using namespace rules;

void HostPlayer::Await(HostLine& line, Wait wait) {
  if (wait >= Wait::kReplies) AwaitAcknowledgement(line);
  if (wait == Wait::kNothing || !line.open() || line.busy) return;
  if (!writer_.AwaitRead(line)) StoppedReading(line);
  if (wait < Wait::kReplies || line.excused || line.may_drop) return;
  if (line.large) AwaitLargePacket(line);
  if (orders_ && line.target && line.open()) {
    const auto disobedience = [&] { return line.model.Disobedience(*orders_); };
    if (!writer_.AwaitCommands(line, [&] { return !disobedience(); }))
      Fail(line, kHostSelectsWhenTold, disobedience().value_or(Breach{}));
    if (line.model.capturing()) findings_.Exercise(kHostSelectsWhenTold);
  }
  if (wait == Wait::kEvidence) AwaitReports();
}

void HostPlayer::AwaitAll(Wait wait) {
  for (auto& [number, line] : lines_) Await(line, wait);
}

void HostPlayer::AwaitReports() {
  while (ledger_ && ledger_->Owes()) {
    if (writer_.Await(
            [&, paid = ledger_->paid()] { return ledger_->paid() != paid || !ledger_->Owes(); }))
      continue;
    FailInReports(ledger_->Missing());
  }
}

void HostPlayer::AwaitAcknowledgement(HostLine& line) {
  if (!line.greeted || line.excused || line.stalled || (line.busy && line.open())) return;
  const TimePoint give_up = trial_.Now() + patience_.ForAnswer();
  while (line.link != nullptr && !line.model.acknowledged()) {
    const bool slow = trial_.Now() > line.opened + 1500ms;
    writer_.Await([&] { return line.model.acknowledged() || !line.open(); });
    if (line.model.acknowledged() || line.link == nullptr) break;
    if (!line.target || line.open() || line.others >= kSessionsThatMustFit ||
        trial_.Now() > give_up || (!slow && !MayHaveBeenFull(line)))
      return Unacknowledged(line);
    trial_.Linger(250ms);
    trial_.Retire(*std::exchange(line.link, nullptr));
    line.busy = false;
    Dial(line);
    if (line.open()) writer_.Write(line, line.greeting);
  }
  if (!line.model.acknowledged()) return;
  line.greeting = {};
  findings_.Exercise(kHostAcknowledges);
  if (line.others + 1 >= kSessionsThatShouldFit) findings_.Exercise(kHostManyTargets);
}

// Whether sessions that had ended can have filled the host, when it closed this connection.
bool HostPlayer::MayHaveBeenFull(const HostLine& line) {
  constexpr std::size_t kMostTried = 64;
  if (line.others + line.recent < kSessionsThatMustFit) return false;
  if (has_limit_ || line.recent >= kMostTried) return true;
  const std::size_t room = writer_.RoomFor(line.recent + 1);
  if (room > line.recent) return false;
  // It has a limit. That explains nothing if it frees a session as soon as that ends.
  has_limit_ = room < 3;
  for (int round = 0; round < 3 && !has_limit_; ++round) {
    trial_.Linger(20ms);
    has_limit_ = writer_.RoomFor(room) < room;
  }
  return has_limit_;
}

void HostPlayer::Unacknowledged(HostLine& line) {
  const bool closed = !line.open();
  if (line.others >= kSessionsThatMustFit)
    return Refused(line, closed ? "It closed the next." : "It left the next waiting.");
  if (closed) return Dropped(line);
  Fail(line, kHostAcknowledges, NotInTime("an acknowledgement (0/1)"));
}

// The host is at its limit of sessions. The walk goes on without those that don't fit.
void HostPlayer::Refused(HostLine& line, const char* how) {
  most_at_once_ = line.others;
  Retire(line);
  if (line.others >= kSessionsThatShouldFit) return;
  findings_.set_context("Connected many targets at once.");
  findings_.Fail(kHostManyTargets, {fmt::format("{} sessions at once", kSessionsThatShouldFit),
                                    fmt::format("It served {}. {}", line.others, how)});
}

void HostPlayer::AwaitLargePacket(HostLine& line) {
  trial_.Linger(trial_.Window(200ms));
  if (!line.open()) return;
  findings_.Exercise(kHostLargePackets);
}

void HostPlayer::TooLarge(HostLine& line, const char* how) {
  findings_.Fail(kHostLargePackets, {"it to accept the packet", how, line.link->last_write()});
  line.large = false;
  line.excused = true;
  if (ledger_) ledger_->Excuse(line.link->index());
}

void HostPlayer::DemandRefusal(HostLine& line, const Rule& rule) {
  const auto acknowledged = [&] {
    return line.heard.size() >= 4 &&
           std::ranges::any_of(std::array{ByteOrder::kLittle, ByteOrder::kBig}, [&](auto order) {
             return PacketType{Load<std::uint32_t>(line.heard.data(), order)} ==
                    PacketType::kAcknowledgement;
           });
  };
  trial_.WaitFor([&] { return acknowledged() || !line.open(); },
                 trial_.Window(std::exchange(refusal_wait_, 50ms)));
  findings_.Exercise(rule);
  if (acknowledged() && line.link != nullptr)
    findings_.Fail(rule, {"no acknowledgement", "It sent one.", line.link->last_write()});
}

void HostPlayer::CheckClaim(HostLine& line, const Subject::Memory& before, std::uint64_t claim) {
  if (claim < (256U << 20)) return;  // A smaller one can't be told from other growth.
  // Filling memory takes time, so it is watched until it stops growing.
  Subject::Memory after = before;
  std::uint64_t earlier = 0;
  do {
    earlier = after.resident;
    trial_.Linger(trial_.Window(400ms));
    after = trial_.subject().PeakMemory().value_or(before);
  } while (after.resident > earlier + (1 << 20) && after.resident < before.resident + claim / 4);
  const std::uint64_t used = std::max(after.resident, before.resident) - before.resident;
  const std::uint64_t reserved = std::max(after.reserved, before.reserved) - before.reserved;
  // The C library reserves 128 MiB for a moment when a thread first allocates.
  if (used < claim / 4 && reserved < claim / 4 * 3) return;
  Fail(
      line, kHostSurvivesGreedy,
      {"its memory to grow with the bytes that arrive",
       fmt::format("It grew by {} MiB.", std::max(used, reserved) >> 20), line.link->last_write()});
}

}  // namespace pipecheck::conformance
