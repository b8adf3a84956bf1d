#include "recording/record/profile_summary.h"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "reference/trace/text.h"

namespace pipecheck::conformance {
namespace {

using trace::Printable;

constexpr std::size_t kCountersShown = 40;
constexpr std::size_t kLayersShown = 10;

std::string Milliseconds(double nanoseconds) { return fmt::format("{:.3f} ms", nanoseconds / 1e6); }

// Two columns, under a heading.
std::string Table(const std::string& heading,
                  const std::vector<std::pair<std::string, std::string>>& rows, std::size_t total) {
  constexpr std::size_t kWidestName = 48;
  std::size_t width = 0;
  for (const auto& row : rows) width = std::max(width, std::min(row.first.size(), kWidestName));
  std::string text = heading + "\n";
  for (const auto& [name, figures] : rows)
    text += fmt::format("  {:{}}  {}\n", name, width, figures);
  return total > rows.size() ? text + fmt::format("  and {} more\n", total - rows.size()) : text;
}

}  // namespace

void ProfileSummary::Tally::Add(double value) {
  ++count;
  sum += value;
  least = std::min(least, value);
  most = std::max(most, value);
}

void ProfileSummary::Tally::AddLifetime(const ModelEntity& entity) {
  std::optional<std::uint64_t> start;
  for (const ModelEvent& event : entity.events()) {
    if (event.name == "start_of_life") start = event.timestamp;
    if (event.name == "end_of_life" && start)
      return Add(static_cast<double>(event.timestamp - *start));
  }
}

void ProfileSummary::OnPacket(const Delivery& delivery, HostSession& session) {
  if (delivery.frame().type == PacketType::kTimelineMessages) return delivery.Visit(model_);
  if (const auto* capture = std::get_if<PeriodicCapture>(&delivery.packet())) {
    Add(capture->values, session);
  }
}

void ProfileSummary::Add(const std::vector<CounterValue>& values, const HostSession& session) {
  for (const auto& [uid, value] : values) {
    const std::optional<CounterInfo> info = session.FindCounter(uid);
    if (!info) continue;
    const CounterRecord& record = *info->record;
    const auto [entry, is_new] = counters_.try_emplace(
        {info->category->name, record.name, record.device, record.set, info->core});
    if (is_new) {
      const std::string core =
          record.first_uid == record.last_uid ? "" : fmt::format(" [{}]", info->core);
      entry->second = {Printable(info->category->name + "/" + record.name) + core,
                       record.units.empty() ? "" : " " + Printable(record.units),
                       record.counter_class == CounterClass::kDelta};
    }
    entry->second.values.Add(value * record.multiplier);
  }
}

std::string ProfileSummary::CounterLines(const HostSession& session) const {
  std::vector<std::pair<std::string, std::string>> rows;
  for (const auto& [key, counter] : counters_) {
    if (rows.size() == kCountersShown) break;
    const Tally& values = counter.values;
    const std::string figures =
        counter.delta ? fmt::format("total {:.12g}{}", values.sum, counter.units)
                      : fmt::format("mean {:.6g}{}, from {:.10g} to {:.10g}", values.mean(),
                                    counter.units, values.least, values.most);
    rows.emplace_back(counter.name, fmt::format("{} ({} samples)", figures, values.count));
  }
  if (!rows.empty()) return Table("Counters:", rows, counters_.size());

  std::size_t offered = 0;
  for (const CategoryRecord& category : session.directory().categories) {
    for (const CounterRecord& record : category.counters) {
      if (++offered > kCountersShown) continue;
      rows.emplace_back(Printable(category.name + "/" + record.name),
                        Printable(record.description));
    }
  }
  return offered == 0 ? "Counters: none\n"
                      : Table("Counters: none captured. The target has:", rows, offered);
}

std::string ProfileSummary::InferenceLines() const {
  Tally times;
  for (const ModelEntity& inference : model_.EntitiesOfType("inference"))
    times.AddLifetime(inference);
  if (times.count == 0) return "Inferences: none\n";
  return fmt::format("Inferences: {}, mean {}, from {} to {}\n", times.count,
                     Milliseconds(times.mean()), Milliseconds(times.least),
                     Milliseconds(times.most));
}

std::string ProfileSummary::LayerLines() const {
  std::map<Guid, std::pair<std::string, Tally>> by_layer;
  for (const ModelEntity& workload : model_.EntitiesOfType("workload")) {
    const std::vector<ModelEntity> parents = workload.parents();
    const ModelEntity& layer = parents.empty() ? workload : parents.front();
    for (const ModelEntity& execution : workload.executions()) {
      auto& [name, times] = by_layer[layer.guid()];
      if (name.empty()) {
        name = layer.name().empty() ? fmt::format("GUID {:#x}", layer.guid())
                                    : Printable(layer.name());
      }
      times.AddLifetime(execution);
    }
  }
  std::vector<std::pair<std::string, Tally>> layers;
  for (const auto& [guid, layer] : by_layer) {
    if (layer.second.count > 0) layers.push_back(layer);
  }
  if (layers.empty()) return {};
  std::stable_sort(layers.begin(), layers.end(),
                   [](const auto& a, const auto& b) { return a.second.sum > b.second.sum; });
  std::vector<std::pair<std::string, std::string>> rows;
  for (const auto& [name, times] : layers) {
    if (rows.size() == kLayersShown) break;
    rows.emplace_back(name, fmt::format("total {}, mean {} ({} runs)", Milliseconds(times.sum),
                                        Milliseconds(times.mean()), times.count));
  }
  return Table("Slowest layers:", rows, layers.size());
}

std::string ProfileSummary::Text(const HostSession& session) const {
  const std::optional<Metadata>& who = session.metadata();
  if (!who) return "A target sent no valid metadata.\n";
  std::string text = Printable(fmt::format("{}, pid {}: {} \"{}\"", who->process_name, who->pid,
                                           who->info, who->software_version)) +
                     "\n" + CounterLines(session) + InferenceLines() + LayerLines();
  if (model_.ignored_messages() == 0) return text;
  return text + fmt::format("Only the first {} timeline messages are summarised.\n", kMostMessages);
}

}  // namespace pipecheck::conformance
