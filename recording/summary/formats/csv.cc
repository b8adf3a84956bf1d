#include "recording/profile/csv.h"

#include <array>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "recording/compare/wording.h"
#include "recording/summary/formats/formats.h"
#include "recording/summary/wording.h"

namespace pipecheck::recording {
namespace {

constexpr auto kColumns = std::to_array<std::string_view>({"kind",
                                                           "session",
                                                           "pid",
                                                           "network",
                                                           "name",
                                                           "backend",
                                                           "count",
                                                           "share",
                                                           "total_ns",
                                                           "first_ns",
                                                           "median_ns",
                                                           "p95_ns",
                                                           "worst_ns",
                                                           "total",
                                                           "mean",
                                                           "min",
                                                           "max",
                                                           "units",
                                                           "baseline_median_ns",
                                                           "percent",
                                                           "change",
                                                           "incomplete",
                                                           "low",
                                                           "high",
                                                           "operator",
                                                           "queued",
                                                           "device"});

using Row = std::map<std::string_view, std::string>;

std::string Number(std::optional<double> number) {
  return number ? fmt::format("{:.15g}", *number) : "";
}

std::string Line(Row row) {
  std::vector<std::string> cells;
  cells.reserve(kColumns.size());
  for (const std::string_view column : kColumns) cells.push_back(row[column]);
  return fmt::format("{}\n", fmt::join(cells, ","));
}

Row RowOf(const char* kind, const Session& session, const std::string& name) {
  return {{"kind", kind},
          {"session", std::to_string(session.index)},
          {"pid", std::to_string(session.pid)},
          {"name", Cell(name)}};
}

Row RowOf(const char* kind, const Session& session, const NetworkSummary& network,
          const std::string& name) {
  Row row = RowOf(kind, session, name);
  row["network"] = Cell(network.network.name);
  if (network.incomplete) row["incomplete"] = "yes";
  return row;
}

// What the row has already stays.
std::string Line(Row row, const Runs& runs) {
  row.emplace("count", std::to_string(runs.all().count));
  row.emplace("total_ns", Number(runs.all().sum));
  if (runs.first()) row["first_ns"] = std::to_string(runs.first()->duration);
  if (runs.worst()) {
    row["median_ns"] = Number(runs.later().Median());
    row["p95_ns"] = Number(runs.later().Percentile(95));
    row["worst_ns"] = Number(runs.later().tally().most);
  }
  return Line(std::move(row));
}

std::string Lines(const Session& session, const NetworkSummary& network) {
  Row row = RowOf("network", session, network, network.network.name);
  row["count"] = std::to_string(network.count());
  if (network.untimed > 0) row["total_ns"] = "";
  std::string text = Line(row, network.inferences);
  for (const LayerSummary& layer : network.layers) {
    row = RowOf("layer", session, network, layer.layer.name);
    row["backend"] = Cell(layer.backend);
    row["share"] = Number(layer.share);
    row["operator"] = Cell(layer.op);
    if (layer.queued) row["queued"] = "yes";
    text += Line(row, layer.runs);
  }
  for (const auto& [name, layers, total, share] : network.operators) {
    row = RowOf("operator", session, network, name);
    row["count"] = std::to_string(layers);
    row["total_ns"] = Number(total);
    row["share"] = Number(share);
    text += Line(row);
  }
  return text;
}

std::string Line(const Session& session, const CounterSummary& counter) {
  Row row = RowOf("counter", session, counter.name);
  row["count"] = std::to_string(counter.values.count);
  if (counter.delta) row["total"] = Number(counter.values.sum);
  row["mean"] = Number(counter.values.mean());
  row["min"] = Number(counter.values.least);
  row["max"] = Number(counter.values.most);
  if (counter.incomplete) row["incomplete"] = "yes";
  row["device"] = Cell(counter.device);
  row["units"] = Cell(counter.units);
  return Line(std::move(row));
}

std::string Line(const char* kind, const NetworkChange& network, const Change& change) {
  return Line({{"kind", kind},
               {"network", Cell(network.inferences.name)},
               {"name", Cell(change.name)},
               {"count", std::to_string(change.runs_after)},
               {"median_ns", Number(change.after)},
               {"baseline_median_ns", Number(change.before)},
               {"percent", Number(change.percent)},
               {"low", change.range ? Number(change.range->low) : ""},
               {"high", change.range ? Number(change.range->high) : ""},
               {"change", std::string(NameOf(change.kind))}});
}

}  // namespace

std::string SummaryCsv(const Summary& summary, const std::optional<Comparison>& comparison) {
  std::string text = fmt::format("{}\n", fmt::join(kColumns, ","));
  for (const auto& [session, networks, counters, offered, losses, start] : summary.sessions) {
    for (const auto& [kind, loss] : losses.by_kind()) {
      Row row = RowOf("loss", session, std::string(NameOf(kind)));
      row["count"] = std::to_string(loss.amount);
      text += Line(std::move(row));
    }
    for (const NetworkSummary& network : networks) text += Lines(session, network);
    for (const CounterSummary& counter : counters) text += Line(session, counter);
  }
  if (!comparison) return text;
  for (const NetworkChange& network : comparison->networks) {
    text += Line("network_change", network, network.inferences);
    for (const Change& layer : network.layers) text += Line("layer_change", network, layer);
  }
  return text;
}

}  // namespace pipecheck::recording
