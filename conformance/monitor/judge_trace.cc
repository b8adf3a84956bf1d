#include "conformance/monitor/judge_trace.h"

#include <map>

#include "conformance/monitor/monitor.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {

std::vector<const Rule*> RecordingRules(Side side) {
  std::vector<const Rule*> chosen;
  for (const Rule* rule : Catalogue()) {
    if (rule->side == side && rule->needs == Needs::kRecording) chosen.push_back(rule);
  }
  return chosen;
}

struct TraceJudge::State {
  Order order;
  Findings findings{};
  std::map<std::uint32_t, Monitor> monitors{};  // By connection.
};

TraceJudge::TraceJudge(Order order) : state_(new State{order}) {}

TraceJudge::~TraceJudge() = default;

void TraceJudge::Feed(Side sender, ByteView bytes, std::uint32_t connection) {
  MonitorOptions options{.connection = connection,
                         .interleaved = state_->order == Order::kInterleaved,
                         .sessions = true};
  Monitor& monitor =
      state_->monitors.try_emplace(connection, state_->findings, std::move(options)).first->second;
  monitor.Feed(sender, bytes);
}

reports::Outcome TraceJudge::Finish() {
  Findings& findings = state_->findings;
  for (auto& [connection, monitor] : state_->monitors) {
    monitor.Finish();
    for (const Side side : {Side::kTarget, Side::kHost}) {
      if (monitor.packets(side) > 0 && !monitor.lost(side))
        findings.Exercise(rules::kWholeRecording);
      if (auto cut = monitor.Unfinished(side))
        findings.Fail(rules::kWholeRecording, std::move(*cut));
    }
  }
  findings.outcome().case_id = "trace";
  return std::move(findings.outcome());
}

}  // namespace pipecheck::conformance
