#include "conformance/replay/replay_input.h"

#include <algorithm>
#include <sstream>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "conformance/replay/walk_file.h"
#include "conformance/rules/rule.h"
#include "pipecheck/wire/framer.h"
#include "reference/trace/reader/reader.h"
#include "reference/trace/text.h"
#include "reports/json.h"
#include "reports/verdict/scenarios.h"

namespace pipecheck::conformance {
namespace {

struct Source {
  trace::Conversation recording{};
  Side program = Side::kTarget;
  std::vector<std::string> notes{};
  std::vector<std::string> broken_rules{};
  std::string walk{};  // If there is one, the recording does not matter.
  std::string case_id{};
};

Source FromReport(const reports::Report& report, const std::string& chosen) {
  std::vector<const reports::Outcome*> matching;
  std::vector<std::string> ids;
  for (const reports::Outcome& outcome : report.outcomes) {
    if (outcome.findings.empty() || (outcome.conversation.empty() && outcome.walk.empty()))
      continue;
    ids.push_back(outcome.case_id);
    const auto broke_it = [&](const reports::Finding& finding) {
      return reports::MatchesGlob(chosen, finding.rule);
    };
    if (chosen.empty() || reports::MatchesGlob(chosen, outcome.case_id)) {
      matching.insert(matching.begin(), &outcome);
    } else if (std::ranges::any_of(outcome.findings, broke_it)) {
      matching.push_back(&outcome);
    }
  }
  if (ids.empty()) throw std::runtime_error("it holds no failed case with a conversation");
  if (matching.empty() || (chosen.empty() && matching.size() > 1)) {
    std::ranges::sort(ids);
    throw std::runtime_error(
        fmt::format("choose a failed case with --case: {}", fmt::join(ids, ", ")));
  }
  const reports::Outcome& outcome = *matching.front();
  if (reports::IsScenarioCase(outcome.case_id)) {
    throw std::runtime_error(fmt::format(
        "{} is a scenario, and a report does not hold its expectations. Run its file with "
        "--scenario",
        outcome.case_id));
  }
  Source source{outcome.conversation};
  source.case_id = outcome.case_id;
  for (const reports::Finding& finding : outcome.findings)
    source.broken_rules.push_back(finding.rule);
  if (const Rule* rule = FindRule(source.broken_rules.front())) source.program = rule->side;
  for (const std::string& line : outcome.walk) source.walk += line + "\n";
  if (outcome.conversation_cut && outcome.walk.empty()) {
    source.notes.emplace_back("The report holds only the start of this conversation.");
  }
  return source;
}

// The pieces in which a raw file was read mean nothing, and splitting a packet kills some programs.
trace::Conversation InPackets(const std::string& file, Side sender) {
  const ByteView bytes(reinterpret_cast<const std::uint8_t*>(file.data()), file.size());
  trace::Conversation packets;
  Framer framer;
  framer.Feed(bytes);
  ByteView rest = bytes;
  while (const std::optional<Frame> frame = framer.Next()) {
    packets.push_back({sender, {}, {frame->bytes.begin(), frame->bytes.end()}});
    rest = rest.subspan(frame->bytes.size());
  }
  if (!rest.empty()) packets.push_back({sender, {}, {rest.begin(), rest.end()}});
  return packets;
}

bool Holds(const Source& source, Side sender) {
  return std::ranges::count(source.recording, sender, &trace::Chunk::sender) > 0;
}

bool IsReport(std::string_view text) {
  constexpr std::string_view kKey = "\"format_version\"";
  const std::size_t key = text.find(kKey);
  return key != std::string_view::npos &&
         trace::Trim(text.substr(key + kKey.size())).starts_with(':');
}

}  // namespace

ReplayInput ReadReplayInput(const std::string& file, const std::string& chosen,
                            std::optional<Side> program) {
  const std::size_t mark =
      file.starts_with(trace::kByteOrderMark) ? trace::kByteOrderMark.size() : 0;
  const std::string_view text = trace::Trim(std::string_view{file}.substr(mark));
  const bool json = text.starts_with('{');
  Source source;
  if (json && IsReport(text)) {
    source = FromReport(reports::ReportFromJson(text), chosen);
  } else {
    if (!chosen.empty()) throw std::runtime_error("--case is for a JSON report, and this is none");
    if (IsWalk(text)) return {ReadWalk(std::string_view{file}.substr(mark))};
    if (text.starts_with("steps:") || text.find("\nsteps:") != std::string_view::npos) {
      throw std::runtime_error(
          "it is a scenario. Give it to `pipecheck target` or `pipecheck host` with --scenario");
    }
    std::istringstream in(file);
    source.recording = trace::ReadConversation(in);
    if (!json) source.recording = InPackets(file, source.recording.at(0).sender);
    if (!Holds(source, Side::kHost)) source.program = Side::kHost;
  }
  if (!source.walk.empty() && program.value_or(source.program) == source.program)
    return {ReadWalk(source.walk), source.notes, source.broken_rules, source.case_id,
            std::move(source.recording)};
  source.program = program.value_or(source.program);
  const bool target = source.program == Side::kTarget;
  if (source.broken_rules.empty() && !Holds(source, target ? Side::kHost : Side::kTarget)) {
    throw std::runtime_error(fmt::format("it holds nothing that a {} sent, to play against a {}",
                                         target ? "host" : "target", target ? "target" : "host"));
  }
  Walk walk = WalkOf(source.recording, source.program);
  return {std::move(walk), source.notes, source.broken_rules, source.case_id,
          std::move(source.recording)};
}

}  // namespace pipecheck::conformance
