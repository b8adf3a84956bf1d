#include "conformance/monitor/judge_trace.h"

#include <map>

#include "conformance/monitor/monitor.h"
#include "conformance/rules/rules.h"
#include "reference/trace/record.h"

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
  std::map<std::uint32_t, bool> ended{};  // Those with a hang-up, and whether the target's is one.

  void JudgeEnd(const Monitor& monitor, Side side) {
    if (monitor.packets(side) > 0 && !monitor.lost(side)) findings.Exercise(rules::kWholeRecording);
    if (auto cut = monitor.Unfinished(side)) findings.Fail(rules::kWholeRecording, std::move(*cut));
  }

  void Finish(std::uint32_t connection) {
    Monitor& monitor = monitors.at(connection);
    monitor.Finish();
    for (const Side side : {Side::kTarget, Side::kHost}) JudgeEnd(monitor, side);
    monitors.erase(connection);
    ended.erase(connection);
  }
};

TraceJudge::TraceJudge(Order order) : state_(new State{order}) {}

TraceJudge::~TraceJudge() = default;

void TraceJudge::Feed(Side sender, ByteView bytes, std::uint32_t connection) {
  auto& ended = state_->ended;
  if (const auto end = ended.find(connection);
      end != ended.end() && end->second && sender == Side::kTarget) {
    state_->Finish(connection);
  } else if (state_->monitors.size() >= trace::kMaxConnections && !ended.empty() &&
             !state_->monitors.contains(connection)) {
    state_->Finish(ended.begin()->first);
  }
  MonitorOptions options{.connection = connection,
                         .interleaved = state_->order == Order::kInterleaved,
                         .sessions = true};
  Monitor& monitor =
      state_->monitors.try_emplace(connection, state_->findings, std::move(options)).first->second;
  monitor.Feed(sender, bytes);
}

void TraceJudge::HangUp(Side sender, std::uint32_t connection) {
  if (state_->monitors.contains(connection)) state_->ended[connection] |= sender == Side::kTarget;
}

void TraceJudge::EndRun(std::uint32_t connection) {
  const auto found = state_->monitors.find(connection);
  if (found == state_->monitors.end()) return;
  state_->JudgeEnd(found->second, Side::kTarget);
  found->second.EndRun();
}

reports::Outcome TraceJudge::Finish() {
  Findings& findings = state_->findings;
  while (!state_->monitors.empty()) state_->Finish(state_->monitors.begin()->first);
  findings.outcome().case_id = "trace";
  return std::move(findings.outcome());
}

}  // namespace pipecheck::conformance
