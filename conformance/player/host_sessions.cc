#include "conformance/player/host_sessions.h"

#include <algorithm>
#include <iterator>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include "conformance/rules/rules.h"
#include "conformance/walk/sample_target.h"

namespace pipecheck::conformance {

using namespace rules;

namespace {

void OnCommand(SessionWithHost& session, const Packet& command, const Place& place) {
  session.model.OnCommand(command, place);
  if (!session.target || !session.model.acknowledged()) return;
  try {
    session.target->OnCommand(command, place.length);
  } catch (const std::length_error& error) {
    throw process::NoVerdict(fmt::format("The program floods the connection: {}.", error.what()));
  }
}

// Hosts must accept Arm NN's short directory, and what only gator's tables mangle.
bool WeBrokeARule(const Findings& findings) {
  return std::ranges::any_of(findings.own_breaches(), [](const Rule* rule) {
    return rule->level == reports::Level::kMust || rule == &kTimelineForm;
  });
}

void Pour(CaseRun& run, MonitoredConnection& connection, Flood& flood) {
  static const Bytes kPackets = [] {
    const Bytes empty = Encoder(ByteOrder::kLittle).Encode(TimelineMessages{});
    Bytes packets;
    while (packets.size() < std::size_t{256} << 10)
      packets.insert(packets.end(), empty.begin(), empty.end());
    return packets;
  }();
  if (!connection.open()) return;
  flood.bytes += connection.Pour(ByteView(kPackets).subspan(flood.bytes % kHeaderSize));
  const TimePoint before = std::exchange(flood.poured, run.Now());
  run.Require(flood.poured - before <= run.patience()(tolerance::kPauseInAFlood), Cause::kHeldUp);
}

}  // namespace

void HostSessions::Begin() {
  first_ = &run_.Start();
  first_->vital = false;
  started_ = run_.Now();
  raw_offset_ = run_.subject().RawClockOffset();
}

std::uint64_t HostSessions::RawNow() const {
  return static_cast<std::uint64_t>((run_.Now() + raw_offset_).time_since_epoch().count());
}

SessionWithHost& HostSessions::Connect(std::uint32_t number, const std::optional<Manner>& manner) {
  const auto others = static_cast<std::size_t>(
      std::ranges::count_if(sessions_, [](const auto& entry) { return entry.second.open(); }));
  SessionWithHost& session = sessions_[number] = {.number = number, .others = others};
  faults_.TurnTo(session);
  if (!limits_.HasRoomBeside(others)) return session;
  session.recent = limits_.RecentEnds();
  if (manner) session.target.emplace(*manner, RawNow());
  Dial(session);
  return session;
}

SessionWithHost& HostSessions::ConnectExtra() {
  faults_.set_extra_target(true);
  SessionWithHost& session = Connect(kExtraTarget, Manner{});
  if (!session.open()) return session;
  Write(session, session.target->Prepare(Encoder(ByteOrder::kLittle).Encode(SampleMetadata())),
        true);
  return session;
}

void HostSessions::Dial(SessionWithHost& session) {
  session.opened = first_ != nullptr ? started_ : run_.Now();
  session.connection =
      first_ != nullptr ? std::exchange(first_, nullptr) : run_.Connect(patience_.ForAnswer());
  if (session.connection == nullptr) {
    if (session.others >= tolerance::kSessionsThatMustFit)
      return Refused(session, "It took no further one.");
    run_.Glance();  // Reports its death, if that is why.
    faults_.Fail(session, kHostAcknowledges,
                 {"the host to take a connection", "It no longer does."});
  }
  faults_.OnDialled(session);
  session.connection->vital = false;
  session.connection->monitor().set_copies_messages(adapter_.present());
  session.connection->on_own_packet = [this, &session](const Packet& packet, const Place& place) {
    session.model.OnSent(packet, place);
    families_sent_.insert(FamilyOf(TypeOf(packet)));
    adapter_.OnSent(session, packet, place);
  };
  session.connection->on_packet = [&session](const Packet& packet, const Place& place) {
    OnCommand(session, packet, place);
  };
}

void HostSessions::Excuse(SessionWithHost& session) {
  if (session.excused) return;
  if (session.target && session.greeted) Await(session, Wait::kEvidence);
  session.excused = true;
  if (session.connection == nullptr) return;
  session.connection->unjudged = [&session](ByteView bytes) {
    if (session.heard.size() < kHeaderSize)
      session.heard.insert(session.heard.end(), bytes.begin(), bytes.end());
  };
  adapter_.Excuse(session);
  adapter_.Distrust();
}

void HostSessions::SetStalled(SessionWithHost& session, bool stalled) {
  if (stalled && session.greeted) Await(session, Wait::kEvidence);
  if (!session.open()) return;
  session.stalled = stalled;
  session.unheard = false;
  session.may_drop = true;
  session.connection->reading = !stalled;
  if (stalled) return;
  // All that was queued meanwhile has to come in whole commands.
  const auto whole = [&] {
    return !session.connection->lagged() && !session.connection->monitor().Unfinished(Side::kHost);
  };
  run_.Linger(tolerance::kObjection);
  if (!writer_.AwaitCommands(session, whole))
    faults_.Fail(session, kHostKeepsSession, run_.NotInTime("the rest of a command"));
}

void HostSessions::HangUp(SessionWithHost& session, Wait wait) {
  if (session.target && !session.stalled) Await(session, wait);
  if (!session.open()) return;
  if (session.connection->reading) session.connection->Read({});
  if (session.stalled) adapter_.Excuse(session);
  session.connection->HangUp();
  findings_.set_context("Closed a target's connection.");
}

void HostSessions::Retire(SessionWithHost& session) {
  if (session.connection == nullptr) return;
  adapter_.OnClosed(session);
  session.connection->HangUp(/*recorded=*/false);
  run_.Retire(*std::exchange(session.connection, nullptr));
  limits_.OnEnded();
}

void HostSessions::Write(SessionWithHost& session, ByteView bytes, bool last) {
  if (session.target && !session.model.acknowledged() && !session.excused)
    session.greeting.insert(session.greeting.end(), bytes.begin(), bytes.end());
  const bool between_packets = !session.busy;
  session.busy = session.open();
  if (!session.open()) return;
  bool read = true;
  for (; between_packets && read && !session.answers.empty(); session.answers.pop_front())
    read = writer_.Write(session, session.answers.front());
  if (!read || !writer_.Write(session, bytes)) StoppedReading(session);
  session.busy = !last;
}

void HostSessions::Finish(SessionWithHost& session) {
  if (!session.parked.empty()) Write(session, std::exchange(session.parked, {}), /*last=*/true);
}

void HostSessions::Await(SessionWithHost& session, Wait wait) {
  if (session.flood) return;
  if (wait >= Wait::kReplies) AwaitAcknowledgement(session);
  if (wait == Wait::kNothing || !session.open() || session.busy) return;
  if (!writer_.AwaitRead(session)) StoppedReading(session);
  if (wait < Wait::kReplies || session.excused || session.may_drop) return;
  if (session.large) limits_.AwaitLargePacket(session);
  adapter_.AwaitObedience(session);
  if (wait == Wait::kEvidence) adapter_.AwaitReports();
}

void HostSessions::AwaitAll(Wait wait) {
  for (auto& [number, session] : sessions_) Await(session, wait);
}

void HostSessions::AwaitAcknowledgement(SessionWithHost& session) {
  if (!session.greeted || session.excused || session.stalled || (session.busy && session.open()))
    return;
  const TimePoint give_up = run_.Now() + patience_.ForAnswer();
  while (session.connection != nullptr && !session.model.acknowledged()) {
    const bool slow =
        run_.Now() > session.opened + tolerance::kMetadataTime - tolerance::kMetadataMargin;
    writer_.Await([&] { return session.model.acknowledged() || !session.open(); });
    if (session.model.acknowledged() || session.connection == nullptr) break;
    if (!session.target || session.open() || session.others >= tolerance::kSessionsThatMustFit ||
        run_.Now() > give_up || (!slow && !limits_.MayHaveBeenFull(session)))
      return Unacknowledged(session);
    run_.Linger(tolerance::kObjection);
    run_.Retire(*std::exchange(session.connection, nullptr));
    session.busy = false;
    Dial(session);
    if (session.open()) writer_.Write(session, session.greeting);
  }
  if (!session.model.acknowledged()) return;
  session.greeting = {};
  findings_.Exercise(kHostAcknowledges);
  if (session.others + 1 >= tolerance::kSessionsThatShouldFit) findings_.Exercise(kHostManyTargets);
}

void HostSessions::Refused(SessionWithHost& session, const char* how) {
  limits_.OnRefused(session, how);
  Retire(session);
}

void HostSessions::TooLarge(SessionWithHost& session, const char* how) {
  limits_.OnTooLarge(session, how);
  adapter_.Excuse(session);
}

void HostSessions::Unacknowledged(SessionWithHost& session) {
  const bool closed = !session.open();
  if (session.others >= tolerance::kSessionsThatMustFit)
    return Refused(session, closed ? "It closed the next." : "It left the next waiting.");
  if (closed) return Dropped(session);
  faults_.Fail(session, kHostAcknowledges, run_.NotInTime("an acknowledgement (0/1)"));
}

void HostSessions::StoppedReading(SessionWithHost& session) {
  if (session.large) return TooLarge(session, "It stopped reading.");
  if (session.excused || session.may_drop) {
    session.unheard = session.stalled;
    if (!session.stalled) Excuse(session);
  } else if (session.model.acknowledged()) {
    faults_.Fail(session, kHostKeepsSession, run_.NotInTime("the host to read what it is sent"));
  } else {
    Unacknowledged(session);
  }
}

void HostSessions::Dropped(SessionWithHost& session) {
  if (session.large) return TooLarge(session, "It closed the connection.");
  session.excused =
      session.excused || session.may_drop || (!session.target && WeBrokeARule(findings_));
  if (!session.excused) faults_.Lose(session);
}

void HostSessions::Tick() {
  faults_.NoteNewFindings();
  adapter_.CheckReports();
  for (auto& [number, session] : sessions_) {
    if (session.connection == nullptr || session.excused) continue;
    if (session.connection->monitor().lost(Side::kHost)) run_.Abandon(Cause::kUnframed);
    if (!session.connection->dropped()) {
      session.flood ? Pour(run_, *session.connection, *session.flood) : AnswerLate(session);
    } else if (session.model.acknowledged() && number != kExtraTarget) {
      Dropped(session);
    }
  }
}

// A target answers within a second, also while the walk is busy with another.
void HostSessions::AnswerLate(SessionWithHost& session) {
  if (!session.target || session.busy || session.stalled || !session.open()) return;
  if (!session.target->HasCommands()) {
    session.asked.reset();
  } else if (!session.asked) {
    session.asked = run_.Now();
  } else if (run_.Now() > *session.asked + tolerance::kOwnAnswer && session.answers.empty()) {
    std::ranges::move(session.target->Answer(), std::back_inserter(session.answers));
  }
  if (session.answers.empty() || !session.connection->PeerHasRead()) return;
  session.unread = 0;
  Bytes& next = session.answers.front();
  const std::size_t written = session.connection
                                  ->Write(ByteView(next).first(std::min<std::size_t>(
                                      next.size(), tolerance::kLeastRead / 2)))
                                  .size;
  next.erase(next.begin(), next.begin() + static_cast<std::ptrdiff_t>(written));
  if (next.empty()) session.answers.pop_front();
}

}  // namespace pipecheck::conformance
