#include "recording/compare/pools.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "recording/profile/unique_names.h"

namespace pipecheck::recording {
namespace {

Times TimesOf(const Runs& runs, std::uint64_t inferences) {
  const double turns = static_cast<double>(runs.all().count) / static_cast<double>(inferences);
  const Durations& later = runs.later();
  if (later.count() == 0) {
    const double mean = runs.all().mean();
    return {.median = mean, .low = mean, .high = mean, .mean = mean, .turns = turns};
  }
  return {.count = later.count(),
          .median = later.Median(),
          .margin = later.MedianMargin(),
          .low = later.Percentile(10),
          .high = later.Percentile(90),
          .mean = later.tally().mean(),
          .turns = turns};
}

std::optional<Times> CombineTimes(std::vector<const Times*> all) {
  std::erase(all, nullptr);
  const auto is_cold = [](const Times* times) { return times->count == 0; };
  if (!std::ranges::all_of(all, is_cold)) std::erase_if(all, is_cold);
  if (all.size() < 2) return all.empty() ? std::nullopt : std::optional(*all[0]);
  const auto size = static_cast<double>(all.size());
  Times sum;
  for (const auto field :
       {&Times::median, &Times::low, &Times::high, &Times::mean, &Times::turns}) {
    double logs = 0;
    for (const Times* times : all) logs += std::log(times->*field);
    sum.*field = std::exp(logs / size);
  }
  for (const Times* times : all) {
    sum.count += times->count;
    if (times->median > 0) sum.margin += sum.median * times->margin / times->median / size;
  }
  return sum;
}

void AddRun(const NetworkSummary& network, std::size_t number, Pool& pool) {
  for (const Layer& layer : network.network.layers) {
    if (pool.layer_indexes.try_emplace(layer.name, pool.layers.size()).second)
      pool.layers.push_back({layer});
  }
  NetworkRun& run = pool.runs.emplace_back(NetworkRun{number});
  // The few that an end cuts off do no harm.
  if (network.untimed < network.inferences.all().count) {
    run.inferences = TimesOf(network.inferences, network.inferences.all().count);
    run.inferences->median = network.typical.value_or(run.inferences->median);
  }
  run.layers.resize(pool.layers.size());
  for (const LayerSummary& layer : network.layers) {
    const std::size_t index = pool.layer_indexes.at(layer.layer.name);
    pool.layers[index] = {layer.layer, layer.backend, layer.op, layer.queued};
    run.layers[index] = TimesOf(layer.runs, network.count());
  }
}

}  // namespace

void Pools::AddEachSession(const Summary& summary) {
  for (const SessionSummary& session : summary.sessions) {
    Add(session);
    ++runs_;
  }
  AddNotes(summary);
}

void Pools::AddOneRun(const Summary& summary) {
  for (const SessionSummary& session : summary.sessions) Add(session);
  for (Pool& pool : pools_) {
    const auto first = std::ranges::find(pool.runs, runs_, &NetworkRun::run);
    if (pool.runs.end() - first < 2) continue;
    *first = Combine({first, pool.runs.end()});
    pool.runs.erase(first + 1, pool.runs.end());
  }
  ++runs_;
  AddNotes(summary);
}

void Pools::Add(const SessionSummary& session) {
  const std::string& program = session.session.process;
  std::map<std::pair<std::string, std::string>, std::size_t> twins;
  for (const NetworkSummary& summary : session.networks) {
    const Network& network = summary.network;
    if (summary.count() == 0) continue;
    const Key key{program, network.given, network.shape, twins[{network.given, network.shape}]++};
    const auto [index, is_new] = indexes_.try_emplace(key, pools_.size());
    if (is_new) pools_.push_back({program, network.name, network.given, network.shape});
    AddRun(summary, runs_, pools_[index->second]);
  }
}

void Pools::AddNotes(const Summary& summary) {
  whole_ = whole_ && summary.whole;
  std::vector<std::string> notes = summary.notes;
  for (const SessionSummary& session : summary.sessions) {
    for (const auto& [kind, loss] : session.losses.by_kind())
      notes.push_back(Describe(loss, session.start));
  }
  for (std::string& note : notes) {
    if (std::ranges::count(notes_, note) == 0) notes_.push_back(std::move(note));
  }
}

std::vector<std::string> Pools::Names() const {
  std::set<std::string> programs;
  for (const Pool& pool : pools_) programs.insert(pool.program);
  UniqueNames unique;
  std::vector<std::string> names;
  names.reserve(pools_.size());
  for (const Pool& pool : pools_) {
    const bool with_program = programs.size() > 1 && !pool.program.empty();
    names.push_back(unique.Take(with_program ? pool.name + " of " + pool.program : pool.name));
  }
  return names;
}

NetworkRun Combine(std::span<const NetworkRun> runs) {
  NetworkRun sum{runs.front().run};
  std::vector<const Times*> all;
  for (const NetworkRun& run : runs) all.push_back(run.inferences ? &*run.inferences : nullptr);
  if (std::ranges::count(all, nullptr) == 0) sum.inferences = CombineTimes(all);
  for (std::size_t index = 0; index < runs.back().layers.size(); ++index) {
    all.clear();
    for (const NetworkRun& run : runs) all.push_back(run.layer(index));
    sum.layers.push_back(CombineTimes(all));
  }
  return sum;
}

double MedianAmong(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace pipecheck::recording
