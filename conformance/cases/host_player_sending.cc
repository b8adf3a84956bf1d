// How the targets write to the host.

#include <algorithm>

#include "conformance/cases/host_player.h"
#include "conformance/monitor/describe.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {

using namespace rules;

void HostPlayer::Send(HostLine& line, std::span<const Step> steps) {
  const Step& first = steps.front();
  const HostBlame::Facts& facts = FactsOf(first);
  if (line.target && line.greeted && !facts.Has(Act::kRepeatMetadata)) AwaitAcknowledgement(line);
  const auto memory = facts.claim != 0 ? trial_.subject().PeakMemory() : std::nullopt;
  // A host that allocates what is claimed is found out with the first, modest claim.
  if (line.link == nullptr || (line.target && facts.claim > (256U << 20) && !memory)) return;
  if (first.bytes.size() > 4096)
    findings_.set_context("Was sending " + Describe(first, walk_) + ".");
  Bytes piece;
  for (const Step& step : steps) {
    line.large = line.large || FactsOf(step).Has(Act::kLargePacket);
    const bool whole = line.target && !line.excused;
    Cut(line, whole ? line.target->Prepare(step.bytes) : step.bytes, step, piece);
    line.greeted = line.greeted || FactsOf(step).greets;
  }
  if (steps.back().unfinished && line.busy) return void(line.parked = std::move(piece));
  Write(line, piece, /*last=*/true);
  findings_.set_context("Sent " + Describe(first, walk_) + ".");
  Await(line, steps.back().wait);
  if (facts.refusal != nullptr) DemandRefusal(line, *facts.refusal);
  if (memory) CheckClaim(line, *memory, facts.claim);
}

// Writes up to the last cut, and leaves the rest in `piece`.
void HostPlayer::Cut(HostLine& line, const Bytes& packet, const Step& step, Bytes& piece) {
  auto from = packet.begin();
  for (const std::size_t cut : step.cuts) {
    if (cut >= packet.size() || !line.open()) break;
    const auto to = packet.begin() + static_cast<std::ptrdiff_t>(cut);
    piece.insert(piece.end(), std::exchange(from, to), to);
    Write(line, std::exchange(piece, {}), /*last=*/false);
    if (step.kind == Step::Kind::kSend)
      findings_.set_context("Sent " + Describe(step, walk_, cut) + ".");
    if (!writer_.AwaitPiece(line, step.kind == Step::Kind::kSend ? step.time : 0s)) break;
  }
  piece.insert(piece.end(), from, packet.end());
}

void HostPlayer::Finish(HostLine& line) {
  if (!line.parked.empty()) Write(line, std::exchange(line.parked, {}), /*last=*/true);
}

void HostPlayer::Write(HostLine& line, ByteView bytes, bool last) {
  if (line.target && !line.model.acknowledged() && !line.excused)
    line.greeting.insert(line.greeting.end(), bytes.begin(), bytes.end());
  const bool between_packets = !std::exchange(line.busy, line.open());
  if (!line.open()) return;
  bool read = true;
  for (; between_packets && read && !line.answers.empty(); line.answers.pop_front())
    read = writer_.Write(line, line.answers.front());
  if (!read || !writer_.Write(line, bytes)) StoppedReading(line);
  line.busy = !last;
}

void HostPlayer::StoppedReading(HostLine& line) {
  if (line.large) return TooLarge(line, "It stopped reading.");
  if (line.excused || line.may_drop) {
    if (!line.stalled) Excuse(line);
  } else if (line.model.acknowledged()) {
    Fail(line, kHostKeepsSession, NotInTime("the host to read what it is sent"));
  } else {
    Unacknowledged(line);
  }
}

void HostPlayer::SendEach(HostLine& line, const std::vector<Bytes>& packets, const Step& step) {
  Bytes piece;
  for (std::size_t count = 1; const Bytes& packet : packets) {
    writer_.CheckBudget();
    Cut(line, packet, step, piece);
    // A lazy host may take one packet at a time.
    const bool last = &packet == &packets.back();
    if (step.joined && !last && (count++ % 4 != 0 || !writer_.lazy())) continue;
    Write(line, std::exchange(piece, {}), /*last=*/true);
    if (!last) Await(line, std::min(step.wait, Wait::kRead));
  }
}

void HostPlayer::Serve(HostLine& line, const Step& step) {
  if (!line.target || line.excused || line.stalled) return;
  Await(line, Wait::kReplies);
  if (!ledger_ && line.model.selectable() && line.model.has_counters() && vain_waits_ < 3) {
    const auto selected = [&] { return !line.open() || line.model.reselected(); };
    if (!trial_.WaitFor(selected, trial_.Window(step.time))) ++vain_waits_;
  }
  if (!line.open()) return;
  findings_.set_context("Answered its commands, and sent what it had selected.");
  std::vector<Bytes> packets = line.target->Answer();
  if (step.redeclares) packets.push_back(line.target->Directory());
  for (std::uint32_t i = 0; i < step.samples; ++i)
    std::ranges::move(line.target->Sample(step.jobs, RawNow()), std::back_inserter(packets));
  SendEach(line, packets, step);
  Await(line, step.wait);
}

}  // namespace pipecheck::conformance
