#include "conformance/cases/session_with_host.h"

#include <algorithm>

#include "conformance/model/sample_target.h"

namespace pipecheck::conformance {
namespace {

bool HasRead(const SessionWithHost& session) {
  return !session.open() || session.unread == 0 || session.connection->PeerHasRead();
}

}  // namespace

void HostWriter::StartBudget(Duration budget) {
  if (run_.options().debugged) return;
  const TimePoint now = run_.Unhindered();
  deadline_ = now + patience_.Window(budget);
  last_deadline_ = now + patience_.Window(std::max(budget, std::min<Duration>(4 * budget, 45s)));
}

void HostWriter::BeginStep(std::size_t number) {
  if (number >= reports::kLeastDepth) CheckBudget();
}

void HostWriter::CheckBudget() const {
  if (run_.Unhindered() > (usual_wait_ > 100ms ? deadline_ : last_deadline_)) throw OutOfTime{};
}

bool HostWriter::Await(const Condition& condition) {
  const TimePoint began = run_.Watched();
  const TimePoint give_up = std::max(began, busy_until_) + patience_.ForAnswer();
  bool met = false;
  run_.WaitFor([&] { return (met = condition()) || run_.Watched() > give_up; }, Duration::max());
  if (const Duration waited = run_.Watched() - began; waited > 100us) {
    if (met) slowest_ = std::max(slowest_, waited);
    usual_wait_ += (waited - usual_wait_) / 8;
  }
  return met;
}

bool HostWriter::AwaitCommands(SessionWithHost& session, const Condition& condition) {
  for (;;) {
    const std::uint64_t before = session.open() ? session.connection->bytes_read() : 0;
    if (Await([&] { return !session.open() || condition(); })) return true;
    if (session.connection->bytes_read() == before ||
        !session.connection->monitor().Unfinished(Side::kHost))
      return false;
    CheckBudget();
  }
}

bool HostWriter::AwaitRead(SessionWithHost& session) {
  if (session.unread == 0) return true;
  const TimePoint began = run_.Watched();
  const bool full = session.unread >= window_;
  const auto read = [&] { return HasRead(session); };
  // A host need not read a session that it may drop.
  if (!(session.excused || session.may_drop ? run_.WaitFor(read, run_.Window(1s)) : Await(read)))
    return false;
  constexpr std::size_t kWidestWindow = std::size_t{64} << 10;
  if (full && run_.Watched() - began < 1s) window_ = std::min(2 * window_, kWidestWindow);
  prompt_reads_ = run_.Watched() - began < 20ms ? prompt_reads_ + 1 : 0;
  if (prompt_reads_ == 16) window_ = kWidestWindow;
  session.unread = 0;
  return true;
}

std::size_t HostWriter::RoomFor(std::size_t count) {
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
    room = Await([&] { return connection->bytes_read() > 0 || !connection->open(); }) &&
           connection->open();
  }
  for (MonitoredConnection* connection : connections) {
    connection->HangUp();
    run_.Retire(*connection);
  }
  return connections.size() - (room ? 0 : 1);
}

bool HostWriter::Write(SessionWithHost& session, ByteView bytes) {
  constexpr std::size_t kDecodedInASecond = std::size_t{128} << 10;
  const Duration decoding = std::min<Duration>(1s * (bytes.size() / kDecodedInASecond), 30s);
  if (session.unread + bytes.size() > window_ && session.unread >= window_ / 2 &&
      !AwaitRead(session))
    return false;
  while (!bytes.empty() && session.open()) {
    const ByteView piece = bytes.first(peeks_ ? bytes.size() : std::min(bytes.size(), window_));
    if (!run_.Write(*session.connection, piece)) return session.connection->refuses_writes();
    session.unread += piece.size();
    bytes = bytes.subspan(piece.size());
    if (bytes.empty()) break;
    CheckBudget();
    // A host may leave a packet where it is until all of it has come.
    if (AwaitRead(session)) continue;
    if (session.excused || session.may_drop) return false;
    peeks_ = true;
  }
  busy_until_ = std::max(busy_until_, run_.Watched() + patience_.Timeout(decoding));
  return true;
}

bool HostWriter::AwaitPiece(SessionWithHost& session, Duration pause) {
  const TimePoint began = run_.Unhindered();
  reads_pieces_ = reads_pieces_ && run_.WaitFor([&] { return HasRead(session); }, run_.Window(1s));
  if (reads_pieces_) session.unread = 0;
  if (const Duration waited = run_.Unhindered() - began; waited > 50ms) spent_on_pieces_ += waited;
  if (pause > 0s) run_.Linger(pause);
  // A host may give up on metadata that takes 2 s.
  const bool hurry = !session.model.acknowledged() && run_.Now() > session.opened + 400ms;
  return !session.target || (spent_on_pieces_ < run_.Window(2s) && !hurry);
}

}  // namespace pipecheck::conformance
