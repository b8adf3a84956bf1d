#include "recording/compare/terminal.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ostream>

#include <fmt/format.h>

#include "recording/summary/table.h"
#include "recording/summary/wording.h"

namespace pipecheck::recording {
namespace {

constexpr std::size_t kPlotWidth = 56;
constexpr std::array kHeights{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};

std::vector<std::string> RowOf(const Change& change, const std::string& indent) {
  return {indent + change.name, Milliseconds(change.before), Milliseconds(change.after),
          PercentOf(change), std::string(NameOf(change.kind))};
}

// A histogram for each side. The scale is logarithmic, so that a wild run leaves room for the rest.
void PlotRuns(const NetworkChange& network, std::ostream& out) {
  Tally all;
  for (const auto& [before, after] : network.pairs) {
    all.Add(before);
    all.Add(after);
  }
  if (network.pairs.size() < 2 || all.least <= 0 || all.least == all.most) return;
  const auto column = [&](double time) {
    return std::lround((kPlotWidth - 1) * std::log(time / all.least) /
                       std::log(all.most / all.least));
  };
  std::array<std::array<std::size_t, kPlotWidth>, 2> counts{};
  for (const auto& [before, after] : network.pairs) {
    ++counts[0].at(column(before));
    ++counts[1].at(column(after));
  }
  const std::size_t most = std::max(std::ranges::max(counts[0]), std::ranges::max(counts[1]));
  out << "\nThe runs of " << network.inferences.name << ", by their medians:\n";
  for (const std::size_t side : {0, 1}) {
    out << (side == 0 ? "  before │" : "  now    │");
    for (const std::size_t count : counts.at(side))
      out << kHeights.at((count * (kHeights.size() - 1) + most - 1) / most);
    out << "│\n";
  }
  out << fmt::format("{:10}{:<{}}{:>{}}\n", "", Milliseconds(all.least), kPlotWidth / 2,
                     Milliseconds(all.most), kPlotWidth / 2);
}

}  // namespace

void Print(const Comparison& comparison, std::ostream& out, std::size_t top) {
  Rows rows = {{"", "before", "now", "change"}};
  for (const NetworkChange& network : comparison.networks) {
    rows.push_back(RowOf(network.inferences, ""));
    const std::size_t shown = std::min(network.layers.size(), top);
    for (std::size_t i = 0; i < shown; ++i) rows.push_back(RowOf(network.layers[i], "  "));
    if (shown < network.layers.size())
      rows.push_back(
          {fmt::format("  {} more, with smaller changes", network.layers.size() - shown)});
  }
  if (comparison.networks.empty()) {
    out << "Since the baseline: neither side has a whole inference.\n";
  } else {
    out << "Since the baseline (" << MethodOf(comparison) << "):\n";
    PrintRows(rows, "<>><<", out);
  }
  for (const NetworkChange& network : comparison.networks) PlotRuns(network, out);
  for (const std::string& note : comparison.notes) out << "NOTE  In the baseline: " << note << "\n";
  if (comparison.gate) out << "\n";
  for (const auto& [gate, text] : GateLines(comparison))
    out << CapitalsOf(gate) << "  " << text << "\n";
}

}  // namespace pipecheck::recording
