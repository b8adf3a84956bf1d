#include "conformance/player/host_limits.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "conformance/rules/rules.h"
#include "conformance/walk/sample_target.h"

namespace pipecheck::conformance {

using namespace rules;

std::size_t HostLimits::RecentEnds() {
  while (!ends_.empty() && ends_.front() + patience_(tolerance::kFreeing) < run_.Now())
    ends_.pop_front();
  return ends_.size();
}

void HostLimits::LimitDescriptors() {
  run_.Require(run_.subject().LimitDescriptors(tolerance::kSpareDescriptors),
               Cause::kNotOurProcess);
}

void HostLimits::OnEnded() {
  ends_.push_back(run_.Now());
  ++ended_;
  if (ended_ % tolerance::kSessionsPerSample != 0) return;
  if (const std::optional<process::Usage> usage = run_.subject().CurrentUsage())
    growth_.Add(*usage);
}

std::size_t HostLimits::RoomFor(std::size_t count) {
  const Bytes metadata = Encoder(ByteOrder::kLittle).Encode(SampleMetadata());
  std::vector<MonitoredConnection*> connections;
  bool room = true;
  while (room && connections.size() < count) {
    MonitoredConnection* const connection = run_.Connect(patience_.ForAnswer());
    if (connection == nullptr) break;
    connections.push_back(connection);
    connection->vital = false;
    connection->unjudged = [](ByteView) {};
    run_.Write(*connection, metadata);
    room = writer_.Await([&] { return connection->bytes_read() > 0 || !connection->open(); }) &&
           connection->open();
  }
  for (MonitoredConnection* connection : connections) {
    connection->HangUp();
    run_.Retire(*connection);
  }
  return connections.size() - (room ? 0 : 1);
}

bool HostLimits::MayHaveBeenFull(const SessionWithHost& session) {
  constexpr std::size_t kMostTried = 64;
  constexpr int kRounds = 3;
  if (session.others + session.recent < tolerance::kSessionsThatMustFit) return false;
  if (has_limit_ || session.recent >= kMostTried) return true;
  const std::size_t room = RoomFor(session.recent + 1);
  if (room > session.recent) return false;
  // It has a limit. That explains nothing if it frees a session as soon as that ends.
  has_limit_ = room < tolerance::kSessionsThatMustFit - 1;
  for (int round = 0; round < kRounds && !has_limit_; ++round) {
    run_.Linger(tolerance::kOrdinaryDelay);
    has_limit_ = RoomFor(room) < room;
  }
  return has_limit_;
}

void HostLimits::OnRefused(const SessionWithHost& session, const char* how) {
  most_at_once_ = session.others;
  const bool closed = session.connection != nullptr && !session.open();
  const Symptom symptom = closed ? Symptom::kHangUp : Symptom::kSilence;

  if (session.others >= tolerance::kSessionsThatShouldFit) return;
  findings_.set_context("Connected many targets at once.");
  findings_.Fail(kHostManyTargets, symptom,
                 {fmt::format("{} sessions at once", tolerance::kSessionsThatShouldFit),
                  fmt::format("It served {}. {}", session.others, how)});
}

void HostLimits::AwaitLargePacket(const SessionWithHost& session) {
  run_.Linger(tolerance::kObjection);
  if (!session.open()) return;
  findings_.Exercise(kHostLargePackets);
}

void HostLimits::OnTooLarge(SessionWithHost& session, const char* how) {
  findings_.Fail(kHostLargePackets, session.open() ? Symptom::kSilence : Symptom::kHangUp,
                 {"it to accept the packet", how, session.connection->last_write()});
  session.large = false;
  session.excused = true;
}

void HostLimits::CheckClaim(SessionWithHost& session, const process::Subject::Memory& before,
                            std::uint64_t claim) {
  if (claim < tolerance::kClaim) return;
  // Filling memory takes time, so it is watched until it stops growing.
  process::Subject::Memory after = before;
  std::uint64_t earlier = 0;
  do {
    earlier = after.resident;
    run_.Linger(tolerance::kFilling);
    after = run_.subject().PeakMemory().value_or(before);
  } while (after.resident > earlier + (1 << 20) &&
           after.resident < before.resident + tolerance::kClaimUsed.Of(claim));
  const std::uint64_t used = std::max(after.resident, before.resident) - before.resident;
  const std::uint64_t reserved = std::max(after.reserved, before.reserved) - before.reserved;

  if (used < tolerance::kClaimUsed.Of(claim) && reserved < tolerance::kClaimReserved.Of(claim))
    return;
  faults_.Fail(session, kHostSurvivesGreedy,
               {"its memory to grow with the bytes that arrive",
                fmt::format("It grew by {} MiB.", std::max(used, reserved) >> 20),
                session.connection->last_write()},
               Symptom::kGrowth);
}

bool HostLimits::NeedsMoreSessions() {
  return growth_.CanTell() &&
         growth_.NeedsMoreSessions(run_.subject().CurrentUsage().value_or(process::Usage{}));
}

void HostLimits::CheckGrowth() {
  if (ended_ < tolerance::kSessionsPerSample) return;
  constexpr Duration kLookInterval = 250ms;
  const RuleList judged{&kHostFreesSessions, &kHostSteadyMemory};
  if (!growth_.CanTell()) {
    for (const Rule* rule : judged) findings_.Skip(*rule, Cause::kProcessUnseen);
    return;
  }
  std::vector<Overdue> leaks;
  for (const TimePoint end = run_.Now() + patience_(tolerance::kFreeing);;
       run_.Linger(kLookInterval)) {
    leaks = growth_.Leaks(run_.subject().CurrentUsage().value_or(process::Usage{}));
    if (leaks.empty() || run_.Now() > end) break;
  }
  findings_.Exercise(kHostFreesSessions);
  if (growth_.CanTellMemory()) {
    findings_.Exercise(kHostSteadyMemory);
  } else {
    findings_.Skip(kHostSteadyMemory, Cause::kEmulated);
  }
  findings_.set_context(fmt::format("{} targets came and went.", ended_));
  for (Overdue& leak : leaks) findings_.Fail(*leak.rule, Symptom::kGrowth, std::move(leak.breach));
}

}  // namespace pipecheck::conformance
