#include "recording/summary/terminal.h"

#include <algorithm>
#include <ostream>

#include <fmt/format.h>

#include "recording/summary/wording.h"
#include "reports/wording.h"

namespace pipecheck::recording {
namespace {

using Rows = std::vector<std::vector<std::string>>;

// In characters.
std::size_t WidthOf(const std::string& text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; });
}

// `alignments` has < or > for each column.
void PrintRows(const Rows& rows, std::string_view alignments, std::ostream& out) {
  constexpr std::size_t kWidest = 64;
  std::vector<std::size_t> widths(alignments.size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], std::min(WidthOf(row[i]), kWidest));
  }
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string padding(widths[i] - std::min(widths[i], WidthOf(row[i])), ' ');
      line += "  " + (alignments[i] == '<' ? row[i] + padding : padding + row[i]);
    }
    out << line.erase(line.find_last_not_of(' ') + 1) << "\n";
  }
}

void PrintCounters(const SessionSummary& session, std::ostream& out) {
  Rows rows;
  for (const CounterSummary& counter : session.counters) {
    rows.push_back({counter.name, fmt::format("{} ({})", FiguresOf(counter),
                                              reports::Counted(counter.values.count, "sample"))});
  }
  for (const auto& [name, description] : session.offered) rows.push_back({name, description});
  out << (rows.empty()               ? "Counters: none\n"
          : session.counters.empty() ? "Counters: none captured. The target has:\n"
                                     : "Counters:\n");
  PrintRows(rows, "<<", out);
}

void PrintNetwork(const NetworkSummary& network, std::ostream& out) {
  out << "\n" << network.name << ": " << FiguresOf(network) << "\n";
  if (network.layers.empty()) return;
  const std::size_t widest = Milliseconds(network.layers[0].runs.All().sum).size();
  Rows rows;
  for (const LayerSummary& layer : network.layers) {
    const Tally all = layer.runs.All();
    rows.push_back({layer.name, fmt::format("total {:>{}}", Milliseconds(all.sum), widest),
                    fmt::format("{:.1f}%", 100 * layer.share), "mean " + Milliseconds(all.mean()),
                    "median " + Milliseconds(MedianOf(layer.runs.later)), layer.backend,
                    "(" + reports::Counted(all.count, "run") + ")"});
  }
  out << "Slowest layers:\n";
  PrintRows(rows, "<<><<<<", out);
}

void PrintSession(const SessionSummary& session, std::ostream& out) {
  out << TitleOf(session.session) << "\n";
  for (const std::string& loss : LossesOf(session)) out << "LOST  " << loss << "\n";
  PrintCounters(session, out);
  Tally all;
  for (const NetworkSummary& network : session.networks) all.Merge(network.inferences.All());
  const std::string_view mark = MarkOf(session.losses.of_timeline());
  out << (all.count == 0 ? fmt::format("Inferences: none{}\n", mark)
                         : fmt::format("Inferences: {}{}, mean {}, from {} to {}\n", all.count,
                                       mark, Milliseconds(all.mean()), Milliseconds(all.least),
                                       Milliseconds(all.most)));
  for (const NetworkSummary& network : session.networks) PrintNetwork(network, out);
}

std::vector<std::string> RowOf(const Change& change, const std::string& indent) {
  return {indent + change.name, Milliseconds(change.before), Milliseconds(change.after),
          PercentOf(change), std::string(NameOf(change.kind))};
}

}  // namespace

void Print(const Summary& summary, std::ostream& out) {
  for (const SessionSummary& session : summary.sessions) {
    if (&session != summary.sessions.data()) out << "\n";
    PrintSession(session, out);
  }
  for (const std::string& note : summary.notes) out << "NOTE  " << note << "\n";
}

void Print(const Comparison& comparison, std::ostream& out) {
  constexpr std::size_t kLayersShown = 10;
  Rows rows = {{"", "before", "now", "change"}};
  for (const NetworkChange& network : comparison.networks) {
    rows.push_back(RowOf(network.inferences, ""));
    const std::size_t shown = std::min(network.layers.size(), kLayersShown);
    for (std::size_t i = 0; i < shown; ++i) rows.push_back(RowOf(network.layers[i], "  "));
    if (shown < network.layers.size())
      rows.push_back(
          {fmt::format("  {} more, with smaller changes", network.layers.size() - shown)});
  }
  if (comparison.networks.empty()) {
    out << "\nSince the baseline: neither side has a whole inference.\n";
  } else {
    out << "\nSince the baseline (medians, without first runs):\n";
    PrintRows(rows, "<>><<", out);
  }
  for (const std::string& note : comparison.notes) out << "NOTE  In the baseline: " << note << "\n";
  if (comparison.gate) out << "\n";
  for (const auto& [gate, text] : GateLines(comparison)) {
    out << (gate == Gate::kHolds   ? "PASS  "
            : gate == Gate::kFails ? "FAIL  "
                                   : "UNKNOWN  ")
        << text << "\n";
  }
}

}  // namespace pipecheck::recording
