#include <nlohmann/json.hpp>

#include "recording/summary/formats/formats.h"
#include "recording/summary/wording.h"

namespace pipecheck::recording {
namespace {

using Json = nlohmann::ordered_json;

Json OrNull(std::optional<double> number) { return number ? Json(*number) : Json(); }
Json OrNull(std::optional<Gate> gate) { return gate ? Json(NameOf(*gate)) : Json(); }

void AddTimes(const Runs& runs, Json& json) {
  const bool later = runs.later.count() > 0;
  json["total_ns"] = runs.All().sum;
  json["first_ns"] = runs.first ? Json(runs.first->duration) : Json();
  json["median_ns"] = OrNull(MedianOf(runs.later));
  json["p95_ns"] = later ? Json(runs.later.Percentile(95)) : Json();
  json["worst_ns"] = later ? Json(runs.later.tally().most) : Json();
}

Json JsonOf(const NetworkSummary& network, const Session& session) {
  Json json = {{"name", network.name},
               {"session", session.index},
               {"inferences", network.inferences.All().count},
               {"unfinished", network.unfinished},
               {"incomplete", network.incomplete}};
  AddTimes(network.inferences, json);
  json["layers"] = Json::array();
  for (const LayerSummary& layer : network.layers) {
    Json each = {{"name", layer.name},
                 {"backend", layer.backend},
                 {"doubtful", layer.doubtful},
                 {"runs", layer.runs.All().count},
                 {"share", layer.share}};
    AddTimes(layer.runs, each);
    json["layers"].push_back(std::move(each));
  }
  return json;
}

Json JsonOf(const CounterSummary& counter, const Session& session) {
  const Tally& values = counter.values;
  return {{"name", counter.name},
          {"session", session.index},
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
  return {{"name", change.name},
          {"change", NameOf(change.kind)},
          {"baseline_median_ns", OrNull(change.before)},
          {"median_ns", OrNull(change.after)},
          {"baseline_runs", change.runs_before},
          {"runs", change.runs_after},
          {"percent", OrNull(change.percent)},
          {"margin", OrNull(change.margin)}};
}

Json JsonOf(const Comparison& comparison) {
  Json networks = Json::array();
  for (const NetworkChange& network : comparison.networks) {
    Json json = JsonOf(network.inferences);
    json["gate"] = OrNull(network.gate);
    json["layers"] = Json::array();
    for (const Change& layer : network.layers) json["layers"].push_back(JsonOf(layer));
    networks.push_back(std::move(json));
  }
  return {{"max_slowdown", OrNull(comparison.max_slowdown)},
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
