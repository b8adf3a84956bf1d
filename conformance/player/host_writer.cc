#include "conformance/player/host_writer.h"

#include <algorithm>

namespace pipecheck::conformance {
namespace {

// They set how fast a prompt host is written to, and nothing that it is allowed.
constexpr Duration kNoWait = 100us;
constexpr int kPromptReads = 16;
constexpr std::size_t kWidestWindow = std::size_t{64} << 10;

bool HasRead(const SessionWithHost& session) {
  return !session.open() || session.unread == 0 || session.connection->PeerHasRead();
}

}  // namespace

void HostWriter::StartBudget(Duration budget) {
  if (run_.options().debugged) return;
  const TimePoint now = run_.Unhindered();
  deadline_ = now + patience_(Window{budget});
  last_deadline_ =
      now + patience_(Window{std::max(
                budget, std::min(tolerance::kPromptBudgets * budget, tolerance::kLongestBudget))});
}

void HostWriter::BeginStep(std::size_t number) {
  if (number >= reports::kLeastDepth) CheckBudget();
}

void HostWriter::CheckBudget() const {
  if (run_.Unhindered() > (usual_wait_ > tolerance::kLazyHost ? deadline_ : last_deadline_))
    throw OutOfTime{};
}

bool HostWriter::Await(const Condition& condition) {
  const TimePoint began = run_.Watched();
  const TimePoint give_up = std::max(began, busy_until_) + patience_.ForAnswer();
  run_.WaitFor([&] { return condition() || run_.Watched() > give_up; }, Duration::max());
  const bool met = condition();
  if (const Duration waited = run_.Watched() - began; waited > kNoWait) {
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
  if (!(session.excused || session.may_drop ? run_.WaitFor(read, tolerance::kRead) : Await(read)))
    return false;
  if (full && run_.Watched() - began < tolerance::kRead.usual)
    window_ = std::min(2 * window_, kWidestWindow);
  prompt_reads_ = run_.Watched() - began < tolerance::kOrdinaryDelay ? prompt_reads_ + 1 : 0;
  if (prompt_reads_ == kPromptReads) window_ = kWidestWindow;
  session.unread = 0;
  return true;
}

bool HostWriter::Write(SessionWithHost& session, ByteView bytes) {
  const Timeout decoding{std::min<Duration>(1s * (std::ssize(bytes) / tolerance::kDecodedPerSecond),
                                            tolerance::kLongestDecoding.usual)};
  if (session.unread + bytes.size() > window_ && session.unread >= window_ / 2 &&
      !AwaitRead(session))
    return false;
  while (!bytes.empty() && session.open()) {
    const bool whole = peeks_ || (session.leaves && window_ == kWidestWindow);
    const ByteView piece = bytes.first(whole ? bytes.size() : std::min(bytes.size(), window_));
    if (!run_.Write(*session.connection, piece)) return session.connection->over();
    session.unread += piece.size();
    bytes = bytes.subspan(piece.size());
    if (bytes.empty()) break;
    CheckBudget();
    // A host may leave a packet where it is until all of it has come.
    if (AwaitRead(session)) continue;
    if (session.excused || session.may_drop) return false;
    peeks_ = true;
  }
  busy_until_ = std::max(busy_until_, run_.Watched() + patience_(decoding));
  return true;
}

bool HostWriter::AwaitPiece(SessionWithHost& session, Duration pause) {
  const TimePoint began = run_.Unhindered();
  reads_pieces_ = reads_pieces_ && run_.WaitFor([&] { return HasRead(session); }, tolerance::kRead);
  if (reads_pieces_) session.unread = 0;
  if (const Duration waited = run_.Unhindered() - began; waited > tolerance::kLazyHost)
    spent_on_pieces_ += waited;
  if (pause > 0s) run_.Linger(pause);
  const bool hurry =
      !session.model.acknowledged() && run_.Now() > session.opened + tolerance::kMetadataMargin;
  return !session.target || (spent_on_pieces_ < patience_(tolerance::kCutting) && !hurry);
}

}  // namespace pipecheck::conformance
