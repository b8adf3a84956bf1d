#include "recording/summary/live_figures.h"

#include <algorithm>
#include <functional>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "recording/summary/wording.h"

namespace pipecheck::recording {
namespace {

constexpr std::size_t kLiveLayers = 3;
// A network that has missed this many of its usual turns is shown as idle.
constexpr double kTurnsUntilIdle = 2;
constexpr std::string_view kLiveRow = "  {:<16.16} {:>10} {:>10} {:>12}  {}";

std::string LiveRowOf(const LiveNetwork& network) {
  std::vector<std::string> layers;
  layers.reserve(network.layers.size());
  for (const auto& [name, share] : network.layers)
    layers.push_back(fmt::format("{:.20} {:.0f}%", name, 100 * share));
  return fmt::format(kLiveRow, network.name, network.inferences,
                     fmt::format("{:.1f}", network.per_second), Milliseconds(network.median),
                     fmt::format("{}", fmt::join(layers, ", ")));
}

}  // namespace

void LiveFigures::OnSession(const Session& session) {
  title_ = TitleOf(session);
  networks_.clear();
}

void LiveFigures::OnSample(const Session& /*session*/, const Sample& sample) {
  start_ = std::min(start_, sample.time);
}

void LiveFigures::OnSlice(const Session& /*session*/, const Slice& slice) {
  using enum Slice::Kind;
  start_ = std::min(start_, slice.start.time);
  if (!slice.end || slice.queued || (slice.kind != kInference && !slice.layer)) return;
  Watched& network = networks_[slice.network->index];
  if (network.shown.name.empty()) network.shown.name = slice.network->name;
  const std::uint64_t duration = slice.end->time - slice.start.time;
  if (slice.layer) {
    LayerTime& layer = network.layers[slice.layer->place];
    if (layer.name.empty()) layer.name = slice.layer->name;
    layer.sum += static_cast<double>(duration);
    return;
  }
  if (network.shown.inferences == 0) network.since = slice.start.time;
  ++network.shown.inferences;
  network.latest.Add(duration);
  network.until = std::max(network.until, slice.end->time);
}

void LiveFigures::Refresh(Watched& network, double now) {
  LiveNetwork& shown = network.shown;
  if (network.latest.count() == 0) {
    if ((now - network.ran_at) * shown.per_second > kTurnsUntilIdle) shown.per_second = 0;
    return;
  }
  // By the target's clock, so that it is right however far this reader is behind.
  if (network.until > network.since) {
    shown.per_second = 1e9 * static_cast<double>(network.latest.count()) /
                       static_cast<double>(network.until - network.since);
  }
  shown.median = network.latest.Median();
  double total = 0;
  for (const auto& [place, layer] : network.layers) total += layer.sum;
  shown.layers.clear();
  for (const auto& [place, layer] : network.layers) {
    if (total > 0) shown.layers.emplace_back(layer.name, layer.sum / total);
  }
  std::ranges::stable_sort(shown.layers, std::greater(),
                           [](const auto& each) { return each.second; });
  shown.layers.resize(std::min(shown.layers.size(), kLiveLayers));
  network = {
      .shown = std::move(shown), .since = network.until, .until = network.until, .ran_at = now};
}

LiveTarget LiveFigures::Take(double now) {
  LiveTarget target{.losses = reader_.CatchUp()};
  target.title = title_;
  target.start = start_;
  for (auto& [index, network] : networks_) {
    Refresh(network, now);
    target.networks.push_back(network.shown);
  }
  return target;
}

std::vector<std::string> LiveLines(const std::vector<LiveTarget>& targets, double seconds,
                                   std::size_t height) {
  std::vector<std::string> losses;
  for (const LiveTarget& target : targets) {
    for (const auto& [kind, loss] : target.losses.by_kind())
      losses.push_back("LOST  " + Describe(loss, target.start));
  }
  std::vector<std::string> lines{fmt::format("--- Recording for {:.0f} s. {}Ctrl-C ends it. ---",
                                             seconds, losses.empty() ? "No loss seen. " : "")};
  lines.insert(lines.end(), losses.begin(), losses.end());
  lines.push_back(
      fmt::format(kLiveRow, "network", "inferences", "a second", "median", "slowest layers"));
  const std::size_t room =
      (height - std::min(height, lines.size())) / std::max<std::size_t>(targets.size(), 1);
  for (const LiveTarget& target : targets) {
    lines.push_back(target.title);
    std::vector<LiveNetwork> networks = target.networks;
    const std::size_t fit = std::max<std::size_t>(room, 2) - 1;
    if (networks.size() > fit) {
      std::ranges::stable_sort(networks, std::greater(), &LiveNetwork::per_second);
      networks.resize(fit);
      lines.back() += fmt::format(" (the busiest {} of {} networks)", fit, target.networks.size());
    }
    for (const LiveNetwork& network : networks) lines.push_back(LiveRowOf(network));
  }
  lines.resize(std::min(lines.size(), height));
  return lines;
}

}  // namespace pipecheck::recording
