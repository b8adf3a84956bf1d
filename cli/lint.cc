#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <stdexcept>

#include <CLI/CLI.hpp>

#include "cli/command.h"
#include "cli/files.h"
#include "cli/judging.h"
#include "cli/trace_input.h"
#include "conformance/monitor/judge_trace.h"
#include "conformance/rules/rules.h"
#include "pipecheck/wire/framer.h"

namespace pipecheck::cli {
namespace {

using conformance::TraceJudge;

// Judges the pieces, and keeps the start of each side's bytes for the report.
class Linter {
 public:
  explicit Linter(TraceJudge::Order order) : judge_(order) {}

  void Feed(const trace::Piece& piece) {
    if (piece.between_runs) return judge_.EndRun(piece.connection);
    if (piece.bytes.empty()) {
      judge_.HangUp(piece.sender, piece.connection);
    } else {
      sides_.insert(piece.sender);
      judge_.Feed(piece.sender, piece.bytes, piece.connection);
    }
    Keep(piece);
  }

  void Fill(reports::Report& report) {
    const conformance::Rule& whole = conformance::rules::kWholeRecording;
    reports::CaseInfo info{"trace", "Reads the recording."};
    for (const Side side : sides_) {
      for (const conformance::Rule* rule : conformance::RecordingRules(side)) {
        report.rules.push_back(Describe(*rule));
      }
    }
    if (!sides_.contains(whole.side)) report.rules.push_back(Describe(whole));

    reports::Outcome outcome = judge_.Finish();
    for (const reports::RuleInfo& rule : report.rules) {
      info.rules.insert(rule.id);
      if (!outcome.exercised.contains(rule.id))
        outcome.skipped.emplace(rule.id, reports::Cause::kNotInTrace);
    }
    if (outcome.exercised == std::set{std::string(whole.id)}) {
      outcome.error = "The recording ends inside its first packet.";
    }
    if (outcome.error.empty() && HostSendsMetadata()) {
      outcome.error =
          "What is given as the host's side starts with stream metadata, which only a target "
          "sends. Leave out --sender host.";
    }
    if (!outcome.findings.empty()) {
      outcome.conversation = std::move(conversation_);
      outcome.conversation_cut = cut_;
    }
    outcome.repeat = report.command;
    report.cases = {std::move(info)};
    report.outcomes.push_back(std::move(outcome));
  }

 private:
  static constexpr std::size_t kKeptBytes = std::size_t{256} << 10;

  bool HostSendsMetadata() const {
    Framer framer;
    for (const trace::Chunk& chunk : conversation_) {
      if (chunk.sender == Side::kHost) framer.Feed(chunk.bytes);
    }
    const std::optional<Frame> first = framer.Next();
    return first && first->type == PacketType::kMetadata && !trace::IsIdleMark(*first);
  }

  void Keep(const trace::Piece& piece) {
    std::size_t& kept = kept_[piece.sender];
    const ByteView bytes = piece.bytes.first(std::min(piece.bytes.size(), kKeptBytes - kept));
    cut_ = cut_ || bytes.size() < piece.bytes.size();
    if (kept == kKeptBytes) return;
    kept += std::max<std::size_t>(bytes.size(), 1);
    if (!piece.joined || conversation_.empty() || conversation_.back().sender != piece.sender ||
        conversation_.back().connection != piece.connection) {
      conversation_.push_back(
          {piece.sender, piece.time.value_or(std::chrono::nanoseconds{}), {}, piece.connection});
    }
    Bytes& chunk = conversation_.back().bytes;
    chunk.insert(chunk.end(), bytes.begin(), bytes.end());
  }

  TraceJudge judge_;
  std::set<Side> sides_;
  trace::Conversation conversation_;
  std::map<Side, std::size_t> kept_;
  bool cut_ = false;
};

int Lint(const TraceInput& input, const std::string& host, Judging& judging,
         const Invocation& invocation) {
  judging.outputs().AddInput(input.path());
  judging.outputs().AddInput(host);
  reports::Report report = judging.Begin(invocation);
  report.program.unknown = "a recording does not tell which program made it";
  report.subject = InputName(input.path());
  const bool paired = !host.empty();
  Linter linter(paired ? TraceJudge::Order::kHostFirst : TraceJudge::Order::kInterleaved);
  if (paired) {
    ReadTraceFile(host, [&](const trace::Piece& piece) {
      if (piece.sender != Side::kHost) {
        throw std::runtime_error("it holds a target's packets, and --host takes a host's");
      }
      linter.Feed(piece);
    });
  }
  input.Read([&](const trace::Piece& piece) {
    if (paired && piece.sender == Side::kHost) {
      throw std::runtime_error(
          "it holds a host's packets. With --host, TRACE is the target's side");
    }
    linter.Feed(piece);
  });
  linter.Fill(report);
  return judging.Finish(std::move(report));
}

}  // namespace

Command AddLint(CLI::App& app) {
  CLI::App* parser = app.add_subcommand("lint", "Check a recorded trace against the rules");
  auto input = std::make_shared<TraceInput>(*parser);
  auto host = std::make_shared<std::string>();
  parser->add_option("--host", *host, "What the host sent in the same session")->type_name("TRACE");
  auto judging = std::make_shared<Judging>(*parser);
  return {parser,
          [=](const Invocation& invocation) { return Lint(*input, *host, *judging, invocation); }};
}

}  // namespace pipecheck::cli
