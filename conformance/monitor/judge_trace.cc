#include "conformance/monitor/judge_trace.h"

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
  explicit State(Order order)
      : monitor(findings, {.interleaved = order == Order::kInterleaved, .sessions = true}) {}

  Findings findings;
  Monitor monitor;
};

TraceJudge::TraceJudge(Order order) : state_(std::make_unique<State>(order)) {}

TraceJudge::~TraceJudge() = default;

void TraceJudge::Feed(Side sender, ByteView bytes) { state_->monitor.Feed(sender, bytes); }

reports::Outcome TraceJudge::Finish() {
  Findings& findings = state_->findings;
  state_->monitor.Finish();
  for (const Side side : {Side::kTarget, Side::kHost}) {
    if (state_->monitor.packets(side) > 0 && !state_->monitor.lost(side))
      findings.Exercise(rules::kWholeRecording);
    if (auto cut = state_->monitor.Unfinished(side))
      findings.Fail(rules::kWholeRecording, std::move(*cut));
  }
  findings.outcome().case_id = "trace";
  return std::move(findings.outcome());
}

}  // namespace pipecheck::conformance
