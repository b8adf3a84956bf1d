#include "conformance/cases/host_line.h"

#include <algorithm>

#include "conformance/model/sample_target.h"

namespace pipecheck::conformance {
namespace {

bool HasRead(const HostLine& line) {
  return !line.open() || line.unread == 0 || line.link->PeerHasRead();
}

}  // namespace

void HostWriter::StartBudget(Duration budget) {
  if (trial_.options().debugged) return;
  deadline_ = trial_.Now() + patience_.Window(budget);
  last_deadline_ =
      trial_.Now() + patience_.Window(std::max(budget, std::min<Duration>(4 * budget, 45s)));
}

void HostWriter::CheckBudget() const {
  if (trial_.Now() > (usual_wait_ > 100ms ? deadline_ : last_deadline_)) throw OutOfTime{};
}

bool HostWriter::Await(const Condition& condition) {
  const TimePoint began = trial_.Watched();
  const TimePoint give_up = std::max(began, busy_until_) + patience_.ForAnswer();
  bool met = false;
  trial_.WaitFor([&] { return (met = condition()) || trial_.Watched() > give_up; },
                 Duration::max());
  if (const Duration waited = trial_.Watched() - began; waited > 100us) {
    if (met) slowest_ = std::max(slowest_, waited);
    usual_wait_ += (waited - usual_wait_) / 8;
  }
  return met;
}

bool HostWriter::AwaitCommands(HostLine& line, const Condition& condition) {
  for (;;) {
    const std::uint64_t before = line.open() ? line.link->bytes_read() : 0;
    if (Await([&] { return !line.open() || condition(); })) return true;
    if (line.link->bytes_read() == before || !line.link->monitor().Unfinished(Side::kHost))
      return false;
    CheckBudget();
  }
}

bool HostWriter::AwaitRead(HostLine& line) {
  if (line.unread == 0) return true;
  const TimePoint began = trial_.Watched();
  const bool full = line.unread >= window_;
  const auto read = [&] { return HasRead(line); };
  // A host need not read a session that it may drop.
  if (!(line.excused || line.may_drop ? trial_.WaitFor(read, trial_.Window(1s)) : Await(read)))
    return false;
  constexpr std::size_t kWidestWindow = std::size_t{64} << 10;
  if (full && trial_.Watched() - began < 1s) window_ = std::min(2 * window_, kWidestWindow);
  prompt_reads_ = trial_.Watched() - began < 20ms ? prompt_reads_ + 1 : 0;
  if (prompt_reads_ == 16) window_ = kWidestWindow;
  line.unread = 0;
  return true;
}

std::size_t HostWriter::RoomFor(std::size_t count) {
  const Bytes metadata = Encoder(ByteOrder::kLittle).Encode(SampleMetadata());
  std::vector<Link*> links;
  bool room = true;
  while (room && links.size() < count) {
    Link* const link = trial_.Connect(patience_.ForAnswer());
    if (link == nullptr) break;
    links.push_back(link);
    link->vital = false;
    link->unjudged = [](ByteView) {};
    trial_.Write(*link, metadata);
    room = Await([&] { return link->bytes_read() > 0 || !link->open(); }) && link->open();
  }
  for (Link* link : links) {
    link->HangUp();
    trial_.Retire(*link);
  }
  return links.size() - (room ? 0 : 1);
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
    CheckBudget();
    // A host may leave a packet where it is until all of it has come.
    if (AwaitRead(line)) continue;
    if (line.excused || line.may_drop) return false;
    peeks_ = true;
  }
  busy_until_ = std::max(busy_until_, trial_.Watched() + patience_.Timeout(decoding));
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
