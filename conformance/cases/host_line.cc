#include "conformance/cases/host_line.h"

#include <algorithm>

namespace pipecheck::conformance {
namespace {

bool HasRead(const HostLine& line) { return !line.open() || line.link->PeerHasRead(); }

}  // namespace

bool HostWriter::Await(const Condition& condition) {
  const TimePoint began = Watched();
  const TimePoint give_up = std::max(began, busy_until_) + patience_.ForAnswer();
  bool met = false;
  trial_.WaitFor([&] { return (met = condition()) || Watched() > give_up; }, 1h);
  if (met) slowest_ = std::max(slowest_, Watched() - began);
  return met;
}

bool HostWriter::AwaitRead(HostLine& line) {
  if (line.unread == 0) return true;
  const TimePoint began = Watched();
  const auto read = [&] { return HasRead(line); };
  // A host need not read a session that it may drop.
  if (!(line.excused || line.may_drop ? trial_.WaitFor(read, trial_.Window(1s)) : Await(read)))
    return false;
  constexpr std::size_t kWidestWindow = std::size_t{64} << 10;
  if (line.unread >= window_ && Watched() - began < 1s)
    window_ = std::min(2 * window_, kWidestWindow);
  line.unread = 0;
  return true;
}

bool HostWriter::Write(HostLine& line, ByteView bytes) {
  constexpr std::size_t kDecodedInASecond = std::size_t{128} << 10;
  const Duration decoding = std::min<Duration>(1s * (bytes.size() / kDecodedInASecond), 30s);
  if (line.unread + bytes.size() > window_ && line.unread >= window_ / 2 && !AwaitRead(line))
    return false;
  while (!bytes.empty() && line.open()) {
    const ByteView piece = bytes.first(peeks_ ? bytes.size() : std::min(bytes.size(), window_));
    if (!trial_.Write(*line.link, piece)) return line.link->refuses_writes();
    line.unread += piece.size();
    bytes = bytes.subspan(piece.size());
    if (bytes.empty()) break;
    if (trial_.Now() > deadline) throw OutOfTime{};
    // A host may leave a packet where it is until all of it has come.
    if (AwaitRead(line)) continue;
    if (line.excused || line.may_drop) return false;
    peeks_ = true;
  }
  busy_until_ = std::max(busy_until_, Watched() + patience_.Timeout(decoding));
  return true;
}

bool HostWriter::AwaitPiece(HostLine& line, Duration pause) {
  const TimePoint began = trial_.Now();
  reads_pieces_ = reads_pieces_ && trial_.WaitFor([&] { return HasRead(line); }, trial_.Window(1s));
  if (reads_pieces_) line.unread = 0;
  if (const Duration waited = trial_.Now() - began; waited > 50ms) spent_on_pieces_ += waited;
  if (pause > 0s) trial_.Linger(pause);
  // A host may give up on metadata that takes 2 s.
  const bool hurry = !line.model.acknowledged() && trial_.Now() > line.opened + 400ms;
  return !line.target || (spent_on_pieces_ < trial_.Window(2s) && !hurry);
}

}  // namespace pipecheck::conformance
