#include "recording/summary/summarizer.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "recording/profile/unique_names.h"
#include "recording/summary/operators.h"

namespace pipecheck::recording {
namespace {

constexpr std::size_t kMostPeriods = 400;

void AddPeriod(Period& period, const Period& other) {
  period.start = period.durations.count == 0 ? other.start : std::min(period.start, other.start);
  period.durations.Merge(other.durations);
}

std::string CounterName(const Sample& sample) {
  const CounterRecord& record = sample.counter.record;
  std::string name = sample.counter.category + "/" + record.name;
  if (record.first_uid != record.last_uid) name += fmt::format(" [{}]", sample.core());
  if (sample.job != nullptr)
    name += sample.job->phase == JobPhase::kBefore ? ", before job" : ", after job";
  return name;
}

}  // namespace

void Summarizer::OnSession(const Session& session) {
  targets_.emplace_back().summary.session = session;
}

void Summarizer::OnCounters(const Session& session, const NamedCounters& counters) {
  Target& target = targets_[session.index];
  target.by_uid.clear();
  target.summary.offered.clear();
  for (const auto& [uid, counter] : counters) {
    target.summary.offered.emplace_back(counter.category + "/" + counter.record.name,
                                        counter.record.description);
  }
}

void Summarizer::OnSample(const Session& session, const Sample& sample) {
  Target& target = targets_[session.index];
  const int capture = sample.job != nullptr ? static_cast<int>(sample.job->phase) : -1;
  Tally*& values = target.by_uid[{sample.pair.uid, capture}];
  if (values == nullptr) {
    const CounterRecord& record = sample.counter.record;
    const CounterKey key{sample.counter.category, record.name, record.device, record.set,
                         sample.core(),           capture};
    const CounterSummary counter{.name = CounterName(sample),
                                 .device = sample.counter.device,
                                 .units = record.units,
                                 .delta = record.counter_class == CounterClass::kDelta,
                                 .per_job = sample.job != nullptr};
    values = &target.counters.try_emplace(key, counter).first->second.values;
  }
  values->Add(sample.scaled());
}

void Summarizer::OnLoss(const Session& session, const Loss& loss) {
  targets_[session.index].summary.losses.Add(loss);
}

void Summarizer::OnSlice(const Session& session, const Slice& slice) {
  using enum Slice::Kind;
  if (slice.kind == kOther || (slice.kind == kWorkloadExecution && !slice.end)) return;
  NetworkTotals& totals = targets_[session.index].networks[slice.network->index];
  totals.network = slice.network;
  NetworkSummary& network = totals.summary;
  network.loads = std::max(network.loads, slice.load);
  const Run run{slice.start.time, slice.end_time() - slice.start.time, slice.inference};
  if (slice.kind == kInference && slice.end) {
    totals.AddInference(run, slice.load, warmup_);
  } else if (slice.kind == kInference) {
    if (slice.event == kUntimedEvent) ++network.untimed;
    if (slice.event == "start_of_life" || slice.event == "end_of_life") ++network.unfinished;
  } else if (slice.layer != nullptr) {
    if (slice.layer->place >= network.layers.size()) network.layers.resize(slice.layer->place + 1);
    LayerSummary& layer = network.layers[slice.layer->place];
    if (!layer.runs.first())
      layer = {*slice.layer, std::string(slice.backend), OperatorOf(slice), slice.queued};
    layer.runs.Add(run, warmup_);
  }
}

void Summarizer::OnSessionEnd(const Session& session, std::uint64_t start) {
  Target& target = targets_[session.index];
  SessionSummary& summary = target.summary;
  summary.start = start;
  for (auto& [index, totals] : std::exchange(target.networks, {}))
    summary.networks.emplace_back(totals.Take()).incomplete = summary.losses.of_timeline();

  std::map<std::string, std::set<std::string>> devices;
  for (const auto& [key, counter] : target.counters) devices[counter.name].insert(counter.device);
  UniqueNames names;
  for (auto& [key, counter] : std::exchange(target.counters, {})) {
    counter.incomplete = summary.losses.of_counters();
    counter.names_device = devices[counter.name].size() > 1 && !counter.device.empty();
    counter.name = names.Take(counter.name + (counter.names_device ? " on " + counter.device : ""));
    summary.counters.push_back(std::move(counter));
  }
  if (!summary.counters.empty()) summary.offered.clear();
}

void Summarizer::NetworkTotals::AddInference(Run run, std::uint64_t its_load, std::size_t warmup) {
  const std::optional<Run> later = summary.inferences.Add(run, warmup);
  if (!later) return;
  Plot(*later);
  if (!network->given.empty() || !network->known) return;
  if (std::exchange(load, its_load) != its_load) EndLoad();
  of_load.Add(later->duration);
}

void Summarizer::NetworkTotals::EndLoad() {
  if (of_load.count() > 0) log_medians.Add(std::log(std::exchange(of_load, {}).Median()));
}

void Summarizer::NetworkTotals::Plot(Run run) {
  Period period{run.start};
  period.durations.Add(static_cast<double>(run.duration));
  AddPeriod(periods[run.start >> period_bits], period);
  for (; periods.size() > kMostPeriods; ++period_bits) {
    for (const auto& [key, each] : std::exchange(periods, {})) AddPeriod(periods[key / 2], each);
  }
}

NetworkSummary Summarizer::NetworkTotals::Take() {
  summary.network = *network;
  EndLoad();
  if (const Durations& later = summary.inferences.later(); later.count() > 0)
    summary.typical = log_medians.count > 1 ? std::exp(log_medians.mean()) : later.Median();
  for (const auto& [key, period] : periods) summary.periods.push_back(period);

  std::erase_if(summary.layers, [](const LayerSummary& layer) { return !layer.runs.first(); });
  double total = 0;
  for (const LayerSummary& layer : summary.layers) total += layer.queued ? 0 : layer.runs.all().sum;
  for (LayerSummary& layer : summary.layers) {
    if (total > 0 && !layer.queued) layer.share = layer.runs.all().sum / total;
  }
  std::ranges::stable_sort(summary.layers, {}, [](const LayerSummary& layer) {
    return std::pair(layer.queued, -layer.share.value_or(0));
  });
  summary.operators = TotalsByOperator(summary.layers);
  return std::move(summary);
}

Summary Summarizer::Take(const ProfileTotals& totals) {
  Summary summary{.notes = totals.Caveats(),
                  .whole = totals.losses.empty() && !totals.cut_off && totals.refusal.empty()};
  for (Target& target : std::exchange(targets_, {}))
    summary.sessions.push_back(std::move(target.summary));
  return summary;
}

}  // namespace pipecheck::recording
