#include "conformance/replay/exchange.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "conformance/monitor/judge_trace.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {
namespace {

using namespace std::chrono_literals;

constexpr Duration kGlance = 2ms;

}  // namespace

Exchange::Exchange(Side program, Clock& clock)
    : program_(program), clock_(clock), bench_{program, clock, Findings()} {
  // The times that we send to a host are a recording's, and not this machine's.
  if (program == Side::kTarget) bench_.window = WindowFrom(clock.Now());
}

Exchange::Line& Exchange::Open(std::uint32_t number, std::unique_ptr<Connection> connection) {
  if (lines_.empty()) bench_.began = clock_.Now();
  Line& line = lines_.try_emplace(number, bench_, std::move(connection), number).first->second;
  const PacketType answer =
      program_ == Side::kTarget ? PacketType::kCounterDirectory : PacketType::kAcknowledgement;
  line.link.on_packet = [answer, &line](const Packet& packet, const Place& /*place*/) {
    if (TypeOf(packet) == answer) ++line.answers;
    if (TypeOf(packet) == PacketType::kPeriodicSelection) ++line.echoes;
    if (const auto* metadata = std::get_if<Metadata>(&packet)) line.metadata = *metadata;
  };
  return line;
}

Conduct& Exchange::ConductOn(Line& line) const {
  if (line.conduct) return *line.conduct;
  return line.conduct.emplace(program_, line.monitor().order());
}

bool Exchange::Send(Line& line, ByteView bytes, Duration patience) {
  Conduct& conduct = ConductOn(line);
  for (TimePoint deadline = clock_.Now() + patience; !bytes.empty();) {
    const IoResult result = line.link.Write(bytes);
    if (result.status == IoStatus::kClosed) {
      Await(line, patience, [] { return false; });  // For its last words.
      return true;
    }
    if (result.size == 0) {
      if (clock_.Now() >= deadline) return false;
      ReadAll(kGlance);
      continue;
    }
    conduct.Add(bytes.first(result.size));
    bytes = bytes.subspan(result.size);
    deadline = clock_.Now() + patience;
    // Nobody can say how the program read a malformed packet, or whether it obeyed an early one.
    // And a monitor that has lost our stream does not see the selections that are echoed.
    if (program_ == Side::kHost) {
      if (!conduct.malformed()) continue;
      for (const Rule* rule : RecordingRules(Side::kHost)) findings().Excuse({rule});
    } else if (conduct.malformed() || line.monitor().lost(Side::kHost) ||
               findings().Failed(rules::kHostAcknowledgesFirst)) {
      findings().Excuse(
          {&rules::kEchoMatches, &rules::kStops, &rules::kRepliesInOrder, &rules::kOnlySelected});
    }
  }
  return true;
}

void Exchange::HangUp(Line& line) {
  ConductOn(line).Add({});
  line.link.HangUp();
}

void Exchange::Close(Line& line) {
  for (const TimePoint until = clock_.Now() + 100ms; Read(line, {}) && clock_.Now() < until;) {
  }
  if (!line.IsOpen()) return;
  ConductOn(line).OnClose();
  line.connection.Close();
  line.closed = true;
}

bool Exchange::Read(Line& line, Duration timeout) {
  if (!line.IsOpen()) return false;
  const bool came = line.link.Read(timeout);
  line.dropped = !line.link.open();
  return came || line.dropped;
}

void Exchange::ReadAll(Duration timeout) {
  Line* open = nullptr;
  bool any = false;
  for (auto& [number, line] : lines_) {
    any = Read(line, {}) || any;
    if (line.IsOpen()) open = &line;
  }
  if (!any && open != nullptr && timeout > 0s) Read(*open, timeout);
}

bool Exchange::Await(Line& line, Duration timeout, const std::function<bool()>& holds) {
  const TimePoint deadline = DeadlineAfter(clock_.Now(), timeout);
  for (bool late = false; !holds();) {
    if (late || !line.IsOpen()) return false;
    late = clock_.Now() >= deadline;  // One more look, in case it was we who were slow.
    ReadAll(std::min(kGlance, deadline - clock_.Now()));
  }
  return true;
}

void Exchange::Listen(Duration duration) {
  const TimePoint deadline = DeadlineAfter(clock_.Now(), duration);
  for (auto& [number, line] : lines_) {
    Await(line, deadline - clock_.Now(), [] { return false; });
  }
}

reports::Outcome Exchange::Finish() {
  for (auto& [number, line] : lines_) line.monitor().Finish();
  reports::Outcome outcome = std::move(findings().outcome());
  const auto is_ours = [&](const std::string& id) { return FindRule(id)->side != program_; };
  std::erase_if(outcome.exercised, is_ours);
  std::erase_if(outcome.findings, [&](const auto& finding) { return is_ours(finding.rule); });
  std::erase_if(outcome.skipped, [&](const auto& entry) { return is_ours(entry.first); });
  if (program_ == Side::kHost) outcome.implementation.reset();  // That was our own metadata.
  bench_.transcript.MoveAllTo(outcome);
  return outcome;
}

}  // namespace pipecheck::conformance
