#include "recording/summary/terminal.h"

#include <ostream>

#include <fmt/format.h>

#include "recording/summary/table.h"
#include "recording/summary/wording.h"
#include "reports/wording.h"

namespace pipecheck::recording {
namespace {

void PrintCounters(const SessionSummary& session, std::ostream& out) {
  Rows rows;
  for (const CounterSummary& counter : session.counters) {
    rows.push_back(
        {TitleOf(counter), fmt::format("{} ({})", FiguresOf(counter),
                                       reports::Counted(counter.values.count, "sample"))});
  }
  for (const auto& [name, description] : session.offered) rows.push_back({name, description});
  out << (rows.empty()               ? "Counters: none\n"
          : session.counters.empty() ? "Counters: none captured. The target has:\n"
                                     : "Counters:\n");
  PrintRows(rows, "<<", out);
}

void PrintLayers(std::span<const LayerSummary> layers, std::ostream& out) {
  if (layers.empty()) return;
  const std::size_t widest = Milliseconds(layers[0].runs.all().sum).size();
  Rows rows;
  for (const LayerSummary& layer : layers) {
    const Tally& all = layer.runs.all();
    rows.push_back({layer.layer.name, fmt::format("total {:>{}}", Milliseconds(all.sum), widest),
                    ShareOf(layer.share), "mean " + Milliseconds(all.mean()),
                    "median " + Milliseconds(MedianOf(layer.runs.later())), layer.backend,
                    "(" + reports::Counted(all.count, "run") + ")"});
  }
  out << "Slowest layers:\n";
  PrintRows(rows, "<<><<<<", out);
}

void PrintOperators(std::span<const OperatorSummary> operators, std::ostream& out) {
  if (operators.empty()) return;
  const std::size_t widest = Milliseconds(operators[0].total).size();
  Rows rows;
  for (const auto& [name, layers, total, share] : operators) {
    rows.push_back({name, fmt::format("total {:>{}}", Milliseconds(total), widest), ShareOf(share),
                    "(" + reports::Counted(layers, "layer") + ")"});
  }
  out << "By operator:\n";
  PrintRows(rows, "<<><", out);
}

void PrintSession(const SessionSummary& session, std::size_t top, std::ostream& out) {
  out << TitleOf(session.session) << "\n";
  for (const std::string& loss : LossesOf(session)) out << "LOST  " << loss << "\n";
  PrintCounters(session, out);
  Tally timed;
  std::uint64_t count = 0;
  for (const NetworkSummary& network : session.networks) {
    timed.Merge(network.inferences.all());
    count += network.count();
  }
  out << "Inferences: " << (count == 0 ? "none" : std::to_string(count))
      << MarkOf(session.losses.of_timeline());
  if (timed.count < count) out << fmt::format(", {} of unknown time", count - timed.count);
  if (timed.count > 0) {
    out << fmt::format(", mean {}, from {} to {}", Milliseconds(timed.mean()),
                       Milliseconds(timed.least), Milliseconds(timed.most));
  }
  out << "\n";
  for (const NetworkSummary& network : session.networks) {
    out << "\n" << network.network.name << ": " << FiguresOf(network, session) << "\n";
    const Ranking ranking = Rank(network, top);
    PrintLayers(ranking.layers, out);
    for (const std::string& remark : ranking.remarks) out << "  " << remark << "\n";
    PrintOperators(network.operators, out);
  }
}

}  // namespace

void Print(const Summary& summary, std::ostream& out, std::size_t top) {
  for (const SessionSummary& session : summary.sessions) {
    if (&session != summary.sessions.data()) out << "\n";
    PrintSession(session, top, out);
  }
  for (const std::string& note : summary.notes) out << "NOTE  " << note << "\n";
}

}  // namespace pipecheck::recording
