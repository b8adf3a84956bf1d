#include <algorithm>

#include <nlohmann/json.hpp>

#include "recording/compare/wording.h"
#include "recording/summary/formats/formats.h"
#include "recording/summary/wording.h"

namespace pipecheck::recording {
namespace {

using Json = nlohmann::ordered_json;

Json OrNull(std::optional<double> number) { return number ? Json(*number) : Json(); }
Json OrNull(std::optional<Gate> gate) { return gate ? Json(NameOf(*gate)) : Json(); }

void AddTimes(const Runs& runs, Json& json) {
  json["total_ns"] = runs.all().sum;
  json["first_ns"] = runs.first() ? Json(runs.first()->duration) : Json();
  json["median_ns"] = OrNull(MedianOf(runs.later()));
  json["p95_ns"] = runs.worst() ? Json(runs.later().Percentile(95)) : Json();
  json["worst_ns"] = runs.worst() ? Json(runs.later().tally().most) : Json();
}

Json JsonOf(const LayerSummary& layer) {
  Json json = {{"name", layer.layer.name},
               {"backend", layer.backend},
               {"operator", layer.op.empty() ? Json() : Json(layer.op)},
               {"doubtful", layer.layer.doubtful},
               {"queued", layer.queued},
               {"runs", layer.runs.all().count},
               {"share", OrNull(layer.share)}};
  AddTimes(layer.runs, json);
  return json;
}

Json JsonOf(const NetworkSummary& network, const Session& session) {
  Json json = {{"name", network.network.name},    {"session", session.index},
               {"loads", network.loads},          {"inferences", network.count()},
               {"untimed", network.untimed},      {"unfinished", network.unfinished},
               {"incomplete", network.incomplete}};
  AddTimes(network.inferences, json);
  if (network.untimed > 0) json["total_ns"] = Json();
  const std::optional<Run>& worst = network.inferences.worst();
  json["worst_inference"] = worst ? Json(worst->inference) : Json();
  json["worst_start_ns"] = worst ? Json(worst->start) : Json();
  json["layers"] = Json::array();
  for (const LayerSummary& layer : network.layers) json["layers"].push_back(JsonOf(layer));
  json["operators"] = Json::array();
  for (const auto& [name, layers, total, share] : network.operators) {
    json["operators"].push_back(
        {{"name", name}, {"layers", layers}, {"total_ns", total}, {"share", share}});
  }
  return json;
}

Json JsonOf(const CounterSummary& counter, const Session& session) {
  const Tally& values = counter.values;
  return {{"name", counter.name},
          {"session", session.index},
          {"device", counter.device},
          {"class", counter.delta ? "delta" : "absolute"},
          {"units", counter.units},
          {"samples", values.count},
          {"total", counter.delta ? Json(values.sum) : Json()},
          {"mean", values.mean()},
          {"min", values.least},
          {"max", values.most},
          {"incomplete", counter.incomplete}};
}

Json JsonOf(const Losses& losses) {
  Json list = Json::array();
  for (const auto& [kind, loss] : losses.by_kind()) {
    const bool timed = loss.to != 0;
    list.push_back({{"kind", NameOf(kind)},
                    {"amount", loss.amount},
                    {"from_ns", timed ? Json(loss.from) : Json()},
                    {"to_ns", timed ? Json(loss.to) : Json()}});
  }
  return list;
}

Json JsonOf(const Change& change) {
  const std::optional<Range>& range = change.range;
  const double percent = change.percent.value_or(0);
  return {{"name", change.name},
          {"change", NameOf(change.kind)},
          {"baseline_median_ns", OrNull(change.before)},
          {"median_ns", OrNull(change.after)},
          {"baseline_runs", change.runs_before},
          {"runs", change.runs_after},
          {"percent", OrNull(change.percent)},
          {"low", range ? Json(range->low) : Json()},
          {"high", range ? Json(range->high) : Json()},
          {"margin", range ? Json(std::max(range->high - percent, percent - range->low)) : Json()}};
}

Json JsonOf(const Comparison& comparison) {
  Json networks = Json::array();
  for (const NetworkChange& network : comparison.networks) {
    Json json = JsonOf(network.inferences);
    json["gate"] = OrNull(network.gate);
    json["pairs_ns"] = network.pairs;
    json["layers"] = Json::array();
    for (const Change& layer : network.layers) json["layers"].push_back(JsonOf(layer));
    networks.push_back(std::move(json));
  }
  return {{"max_slowdown", OrNull(comparison.options.max_slowdown)},
          {"gate", OrNull(comparison.gate)},
          {"networks", std::move(networks)},
          {"notes", comparison.notes}};
}

}  // namespace

std::string SummaryJson(const Summary& summary, const std::optional<Comparison>& comparison) {
  Json json = {{"summary_version", 1},
               {"sessions", Json::array()},
               {"networks", Json::array()},
               {"counters", Json::array()},
               {"notes", summary.notes}};
  for (const auto& [session, networks, counters, offered, losses, start] : summary.sessions) {
    json["sessions"].push_back({{"pid", session.pid},
                                {"process", session.process},
                                {"info", session.info},
                                {"software_version", session.software},
                                {"losses", JsonOf(losses)}});
    for (const NetworkSummary& network : networks)
      json["networks"].push_back(JsonOf(network, session));
    for (const CounterSummary& counter : counters)
      json["counters"].push_back(JsonOf(counter, session));
  }
  if (comparison) json["comparison"] = JsonOf(*comparison);
  return json.dump(2) + "\n";
}

}  // namespace pipecheck::recording
