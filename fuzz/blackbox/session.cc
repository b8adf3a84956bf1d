#include "fuzz/blackbox/session.h"

#include <algorithm>

#include "conformance/replay/conduct.h"
#include "pipecheck/wire/packet_type.h"

namespace pipecheck::blackbox {

trace::Conversation Session::Script() const {
  using namespace std::chrono_literals;
  const Side sender = program == Side::kTarget ? Side::kHost : Side::kTarget;
  trace::Conversation script;
  std::chrono::milliseconds time{};
  std::chrono::milliseconds timeline_drained{};
  for (const Move& move : moves) {
    const auto is = [&](PacketType type) {
      return move.bytes.size() >= kHeaderSize &&
             PacketType{Load<std::uint32_t>(move.bytes.data(), order) & 0xffff0000} == type;
    };
    // Timeline packets may follow 0/7 for a while, so a host that restarts at once is to blame.
    const auto pause = is(PacketType::kActivateTimeline)
                           ? std::max(move.pause, timeline_drained - time)
                           : move.pause;
    const bool joined = move.joined && pause == 0ms && !script.empty() && !move.bytes.empty();
    if (!joined) script.push_back({sender, time += pause + 1ms});
    for (std::size_t at = 0; at < move.bytes.size(); ++at) {
      if (at > 0 && std::ranges::binary_search(move.cuts, at))
        script.push_back({sender, time += 5ms});
      script.back().bytes.push_back(move.bytes[at]);
    }
    if (is(PacketType::kDeactivateTimeline)) timeline_drained = time + 100ms;
  }
  return script;
}

std::size_t Session::Steps() const { return std::max<std::size_t>(Script().size(), 1) - 1; }

bool Session::Provokes(const RuleSet& rules) const {
  const auto known_order = program == Side::kTarget ? std::optional(order) : std::nullopt;
  const conformance::Conduct conduct = conformance::ConductOf(Script(), 0, program, known_order);
  return std::ranges::any_of(conduct.provoked(),
                             [&](const auto* rule) { return rules.contains(rule); });
}

}  // namespace pipecheck::blackbox
