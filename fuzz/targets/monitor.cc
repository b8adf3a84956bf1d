// The monitor gives the same outcome however a conversation is cut, and its findings can be shown.
#include "conformance/monitor/monitor.h"

#include <array>
#include <utility>

#include "fuzz/targets/script.h"
#include "fuzz/targets/targets.h"

namespace pipecheck::fuzz {
namespace {

reports::Outcome JudgeInPieces(ByteView input, std::size_t piece_size) {
  conformance::Findings findings;
  conformance::Monitor monitor(
      findings, {.interleaved = input.size() % 8 != 0, .sessions = input.size() % 3 != 0});
  std::array<std::uint64_t, 2> sent{};
  std::optional<Side> forced;
  Side sender = Side::kTarget;
  bool echo_next = false;
  const auto send = [&](PacketType type, ByteView bytes) {
    if (IsSentBy(type, Side::kHost) != IsSentBy(type, Side::kTarget)) {
      sender = IsSentBy(type, Side::kHost) ? Side::kHost : Side::kTarget;
    } else if (IsKnown(type) && sent.at(static_cast<std::size_t>(Side::kHost)) > 0) {
      // Once the host has spoken, selections and echoes take turns.
      sender = std::exchange(echo_next, !echo_next) ? Side::kTarget : Side::kHost;
    }
    sender = std::exchange(forced, std::nullopt).value_or(sender);
    sent.at(static_cast<std::size_t>(sender)) += bytes.size();
    InPieces(bytes, piece_size, [&](ByteView piece) { monitor.Feed(sender, piece); });
  };
  Play(input, send, [&](Steps& steps) {
    // Steps 0 and 1 name the sender of the next packet.
    if (const std::size_t step = steps.Below(3); step < 2) {
      forced = static_cast<Side>(step);
    } else {
      const auto start = static_cast<std::uint64_t>(steps.Delay().count()) << 8;
      monitor.set_window({start, start + static_cast<std::uint64_t>(steps.Delay().count())});
    }
  });
  monitor.Finish();

  for (const reports::Finding& finding : findings.outcome().findings) {
    Require(conformance::FindRule(finding.rule) != nullptr, "a finding is of a known rule");
    Require(!finding.expected.empty() && !finding.actual.empty(), "a finding says what is wrong");
    Require(!finding.place || finding.place->offset + finding.place->length <=
                                  sent.at(static_cast<std::size_t>(finding.place->sender)),
            "a finding points at bytes that were sent");
  }
  return std::move(findings.outcome());
}

}  // namespace

void FuzzMonitor(ByteView input) {
  Require(JudgeInPieces(input, 0) == JudgeInPieces(input, PieceSizeFor(input)),
          "any split of a conversation gives the same outcome");
}

}  // namespace pipecheck::fuzz
