// For a pull request. No line starts with a peer's text, so none of that can become a heading.
#include "reports/markdown.h"

#include <algorithm>

#include <fmt/format.h>

#include "recording/compare/wording.h"
#include "recording/summary/formats/formats.h"
#include "recording/summary/wording.h"

namespace pipecheck::recording {
namespace {

using reports::MarkdownText;

std::string MarkdownRow(const Change& change, bool is_network) {
  return fmt::format("| {0}{1}{2} | {3} | {4} | {5} | {6} |\n", is_network ? "**" : "&emsp;",
                     MarkdownText(trace::Trim(change.name)), is_network ? "**" : "",
                     Milliseconds(change.before), Milliseconds(change.after), PercentOf(change),
                     NameOf(change.kind));
}

std::string MarkdownOf(const Comparison& comparison, std::size_t top) {
  std::string text = "\n### Since the baseline\n";
  for (const auto& [gate, line] : GateLines(comparison))
    text += fmt::format("\n**{}** {}\n", CapitalsOf(gate), MarkdownText(line));
  for (const std::string& note : comparison.notes)
    text += "\n**Note** In the baseline: " + MarkdownText(note) + "\n";
  if (comparison.networks.empty()) return text + "\nNeither side has a whole inference.\n";
  text += "\n| Network and layers | Before | Now | Change | Result |\n|---|--:|--:|--:|---|\n";
  for (const NetworkChange& network : comparison.networks) {
    text += MarkdownRow(network.inferences, true);
    const std::size_t shown = std::min(network.layers.size(), top);
    for (std::size_t i = 0; i < shown; ++i) text += MarkdownRow(network.layers[i], false);
    if (shown < network.layers.size())
      text +=
          fmt::format("| &emsp;{} more, with smaller changes |\n", network.layers.size() - shown);
  }
  return text + "\nThese are " + MethodOf(comparison) + ".\n";
}

std::string MarkdownOf(const NetworkSummary& network, const SessionSummary& session,
                       std::size_t top) {
  std::string text = fmt::format("\n#### {}\n\n{}\n", MarkdownText(network.network.name),
                                 FiguresOf(network, session));
  const Ranking ranking = Rank(network, top);
  if (!ranking.layers.empty())
    text += "\n| Layer | Backend | Runs | Median | Total | Share |\n|---|---|--:|--:|--:|--:|\n";
  for (const LayerSummary& layer : ranking.layers) {
    text += fmt::format("| {} | {} | {} | {} | {} | {} |\n", MarkdownText(layer.layer.name),
                        MarkdownText(layer.backend), layer.runs.all().count,
                        Milliseconds(MedianOf(layer.runs.later())),
                        Milliseconds(layer.runs.all().sum), ShareOf(layer.share));
  }
  for (const std::string& remark : ranking.remarks) text += "\n" + remark + "\n";
  if (!network.operators.empty())
    text += "\n| Operator | Layers | Total | Share |\n|---|--:|--:|--:|\n";
  for (const auto& [name, layers, total, share] : network.operators) {
    text += fmt::format("| {} | {} | {} | {} |\n", MarkdownText(name), layers, Milliseconds(total),
                        ShareOf(share));
  }
  return text;
}

std::string MarkdownOf(const SessionSummary& session, std::size_t top) {
  std::string text = "\n### " + MarkdownText(TitleOf(session.session)) + "\n";
  for (const NetworkSummary& network : session.networks) text += MarkdownOf(network, session, top);
  if (!session.counters.empty()) text += "\n| Counter | Values | Samples |\n|---|---|--:|\n";
  for (const CounterSummary& counter : session.counters) {
    text += fmt::format("| {} | {} | {} |\n", MarkdownText(TitleOf(counter)),
                        MarkdownText(FiguresOf(counter)), counter.values.count);
  }
  return text;
}

}  // namespace

std::string SummaryMarkdown(const Summary& summary, const std::optional<Comparison>& comparison,
                            std::size_t top) {
  std::string text = "<!-- pipecheck summary -->\n";
  if (comparison) text += MarkdownOf(*comparison, top);
  for (const SessionSummary& session : summary.sessions) {
    for (const std::string& loss : LossesOf(session))
      text += fmt::format("\n**Lost** by pid {}. {}\n", session.session.pid, MarkdownText(loss));
  }
  for (const std::string& note : summary.notes) text += "\n**Note** " + MarkdownText(note) + "\n";
  if (comparison) text += "\n<details><summary>The new profile</summary>\n";
  for (const SessionSummary& session : summary.sessions) text += MarkdownOf(session, top);
  return comparison ? text + "\n</details>\n" : text;
}

}  // namespace pipecheck::recording
