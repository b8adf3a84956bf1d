#include "recording/summary/summarizer.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace pipecheck::recording {
namespace {

constexpr std::size_t kMostPeriods = 400;

// The second "relu" becomes "relu #2".
class UniqueNames {
 public:
  std::string Take(const std::string& wanted) {
    std::string name = wanted;
    while (!uses_.try_emplace(name, 1).second)
      name = fmt::format("{} #{}", wanted, ++uses_[wanted]);
    return name;
  }

 private:
  std::map<std::string, std::size_t> uses_;
};

template <typename Key, typename Value>
std::vector<std::pair<const Key, Value>*> InOrder(std::map<Key, Value>& map) {
  std::vector<std::pair<const Key, Value>*> entries;
  entries.reserve(map.size());
  for (auto& entry : map) entries.push_back(&entry);
  std::ranges::sort(entries, {}, [](const auto* entry) { return entry->second.order; });
  return entries;
}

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
  target.summary.start = std::min(target.summary.start, sample.time);
  const int capture = sample.job != nullptr ? static_cast<int>(sample.job->phase) : -1;
  Tally*& values = target.by_uid[{sample.pair.uid, capture}];
  if (values == nullptr) {
    const CounterRecord& record = sample.counter.record;
    const CounterKey key{sample.counter.category, record.name, record.device, record.set,
                         sample.core(),           capture};
    const CounterSummary counter{CounterName(sample), record.units,
                                 record.counter_class == CounterClass::kDelta};
    values = &target.counters.try_emplace(key, counter).first->second.values;
  }
  values->Add(sample.scaled());
}

void Summarizer::OnLoss(const Session& session, const Loss& loss) {
  targets_[session.index].summary.losses.Add(loss);
}

void Summarizer::OnSlice(const Session& session, const Slice& slice) {
  using enum Slice::Kind;
  Target& target = targets_[session.index];
  target.summary.start = std::min(target.summary.start, slice.start.time);
  if (slice.kind == kOther || (slice.kind == kWorkloadExecution && !slice.end)) return;
  const auto [entry, is_new] = target.networks.try_emplace(
      slice.network ? std::optional(slice.network->guid) : std::nullopt);
  Network& network = entry->second;
  if (slice.network) {
    network.order = slice.network->order;
    if (network.summary.name.empty()) network.summary.name = slice.network->name;
  }
  const Run run{slice.start.time, slice.end_time() - slice.start.time};
  if (slice.kind == kInference && slice.end) {
    if (const auto later = network.summary.inferences.Add(run)) network.Plot(*later);
  } else if (slice.kind == kInference) {
    if (slice.event == "start_of_life" || slice.event == "end_of_life")
      ++network.summary.unfinished;
  } else if (slice.layer) {
    Layer& layer = network.layers[slice.layer->guid];
    if (!layer.summary.runs.first) {
      layer = {slice.layer->order,
               {std::string(slice.layer->name), std::string(slice.backend), slice.doubtful_name}};
    }
    layer.summary.runs.Add(run);
  }
}

void Summarizer::Network::Plot(Run run) {
  Period period{run.start};
  period.durations.Add(static_cast<double>(run.duration));
  AddPeriod(periods[run.start >> period_bits], period);
  for (; periods.size() > kMostPeriods; ++period_bits) {
    for (const auto& [key, each] : std::exchange(periods, {})) AddPeriod(periods[key / 2], each);
  }
}

NetworkSummary Summarizer::Network::Take(std::string name) {
  summary.name = std::move(name);
  for (const auto& [key, period] : periods) summary.periods.push_back(period);
  UniqueNames names;
  double total = 0;
  for (auto* const entry : InOrder(layers)) {
    LayerSummary& layer = summary.layers.emplace_back(std::move(entry->second.summary));
    layer.name = names.Take(layer.name.empty() ? fmt::format("GUID {:#x}", entry->first)
                                               : layer.name + (layer.doubtful ? " (?)" : ""));
    total += layer.runs.All().sum;
  }
  for (LayerSummary& layer : summary.layers)
    layer.share = total > 0 ? layer.runs.All().sum / total : 0;
  std::ranges::stable_sort(summary.layers, std::greater(), &LayerSummary::share);
  return std::move(summary);
}

Summary Summarizer::Take(const ProfileTotals& totals) {
  Summary summary{.notes = totals.Caveats(),
                  .whole = totals.losses.empty() && !totals.cut_off && totals.refusal.empty()};
  for (Target& target : targets_) {
    SessionSummary& session = summary.sessions.emplace_back(std::move(target.summary));
    UniqueNames network_names;
    for (auto* const entry : InOrder(target.networks)) {
      NetworkSummary& network = entry->second.summary;
      network.incomplete = session.losses.of_timeline();
      network.named = !network.name.empty();
      const std::string stand_in =
          entry->first ? fmt::format("network {}", session.networks.size() + 1) : "unknown network";
      session.networks.push_back(
          entry->second.Take(network_names.Take(network.named ? network.name : stand_in)));
    }
    UniqueNames counter_names;
    for (auto& [key, counter] : target.counters) {
      counter.incomplete = session.losses.of_counters();
      counter.name = counter_names.Take(counter.name);
      session.counters.push_back(std::move(counter));
    }
    if (!session.counters.empty()) session.offered.clear();
  }
  targets_.clear();
  return summary;
}

}  // namespace pipecheck::recording
