// How the targets write to the host.

#include <algorithm>

#include "conformance/cases/host_player.h"
#include "conformance/monitor/describe.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {

using namespace rules;

void HostPlayer::Send(SessionWithHost& session, std::span<const Step> steps) {
  const Step& first = steps.front();
  const HostBlame::Facts& facts = FactsOf(first);
  if (session.target && session.greeted && !facts.Has(Act::kRepeatMetadata))
    AwaitAcknowledgement(session);
  const auto memory = facts.claim != 0 ? run_.subject().PeakMemory() : std::nullopt;
  // A host that allocates what is claimed is found out with the first, modest claim.
  if (session.connection == nullptr || (session.target && facts.claim > (256U << 20) && !memory))
    return;
  if (first.bytes.size() > 4096)
    findings_.set_context("Was sending " + Describe(first, walk_) + ".");
  Bytes piece;
  for (const Step& step : steps) {
    session.large = session.large || FactsOf(step).Has(Act::kLargePacket);
    const bool whole = session.target && !session.excused;
    Cut(session, whole ? session.target->Prepare(step.bytes) : step.bytes, step, piece);
    session.greeted = session.greeted || FactsOf(step).greets;
  }
  if (steps.back().unfinished && session.busy) return void(session.parked = std::move(piece));
  Write(session, piece, /*last=*/true);
  findings_.set_context("Sent " + Describe(first, walk_) + ".");
  Await(session, steps.back().wait);
  if (facts.refusal != nullptr) DemandRefusal(session, *facts.refusal);
  if (memory) CheckClaim(session, *memory, facts.claim);
}

// Writes up to the last cut, and leaves the rest in `piece`.
void HostPlayer::Cut(SessionWithHost& session, const Bytes& packet, const Step& step,
                     Bytes& piece) {
  auto from = packet.begin();
  for (const std::size_t cut : step.cuts) {
    if (cut >= packet.size() || !session.open()) break;
    const auto to = packet.begin() + static_cast<std::ptrdiff_t>(cut);
    piece.insert(piece.end(), std::exchange(from, to), to);
    Write(session, std::exchange(piece, {}), /*last=*/false);
    if (step.kind == Step::Kind::kSend)
      findings_.set_context("Sent " + Describe(step, walk_, cut) + ".");
    if (!writer_.AwaitPiece(session, step.kind == Step::Kind::kSend ? step.time : 0s)) break;
  }
  piece.insert(piece.end(), from, packet.end());
}

void HostPlayer::Finish(SessionWithHost& session) {
  if (!session.parked.empty()) Write(session, std::exchange(session.parked, {}), /*last=*/true);
}

void HostPlayer::Write(SessionWithHost& session, ByteView bytes, bool last) {
  if (session.target && !session.model.acknowledged() && !session.excused)
    session.greeting.insert(session.greeting.end(), bytes.begin(), bytes.end());
  const bool between_packets = !std::exchange(session.busy, session.open());
  if (!session.open()) return;
  bool read = true;
  for (; between_packets && read && !session.answers.empty(); session.answers.pop_front())
    read = writer_.Write(session, session.answers.front());
  if (!read || !writer_.Write(session, bytes)) StoppedReading(session);
  session.busy = !last;
}

void HostPlayer::StoppedReading(SessionWithHost& session) {
  if (session.large) return TooLarge(session, "It stopped reading.");
  if (session.excused || session.may_drop) {
    if (!session.stalled) Excuse(session);
  } else if (session.model.acknowledged()) {
    Fail(session, kHostKeepsSession, NotInTime("the host to read what it is sent"));
  } else {
    Unacknowledged(session);
  }
}

void HostPlayer::SendEach(SessionWithHost& session, const std::vector<Bytes>& packets,
                          const Step& step) {
  Bytes piece;
  for (std::size_t count = 1; const Bytes& packet : packets) {
    writer_.CheckBudget();
    Cut(session, packet, step, piece);
    // A lazy host may take one packet at a time.
    const bool last = &packet == &packets.back();
    if (step.joined && !last && (count++ % 4 != 0 || !writer_.lazy())) continue;
    Write(session, std::exchange(piece, {}), /*last=*/true);
    if (!last) Await(session, std::min(step.wait, Wait::kRead));
  }
}

void HostPlayer::Serve(SessionWithHost& session, const Step& step) {
  if (!session.target || session.excused || session.stalled) return;
  Await(session, Wait::kReplies);
  if (!ledger_ && session.model.selectable() && session.model.has_counters() && vain_waits_ < 3) {
    const auto selected = [&] { return !session.open() || session.model.reselected(); };
    if (!run_.WaitFor(selected, run_.Window(step.time))) ++vain_waits_;
  }
  if (!session.open()) return;
  findings_.set_context("Answered its commands, and sent what it had selected.");
  std::vector<Bytes> packets = session.target->Answer();
  if (step.redeclares) packets.push_back(session.target->Directory());
  for (std::uint32_t i = 0; i < step.samples; ++i)
    std::ranges::move(session.target->Sample(step.jobs, RawNow()), std::back_inserter(packets));
  SendEach(session, packets, step);
  Await(session, step.wait);
}

}  // namespace pipecheck::conformance
