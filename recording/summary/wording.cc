#include "recording/summary/wording.h"

#include <algorithm>

#include <fmt/format.h>

#include "reports/wording.h"

namespace pipecheck::recording {

std::string Milliseconds(std::optional<double> nanoseconds) {
  if (!nanoseconds) return "-";
  // At least two digits that are not leading zeros.
  const int decimals = *nanoseconds <= 0 || *nanoseconds >= 1e4 ? 3 : *nanoseconds >= 1e3 ? 4 : 6;
  return fmt::format("{:.{}f} ms", *nanoseconds / 1e6, decimals);
}

std::string ShareOf(std::optional<double> share) {
  return share ? fmt::format("{:.1f}%", 100 * *share) : "-";
}

std::optional<double> MedianOf(const Durations& durations) {
  return durations.count() > 0 ? std::optional(durations.Median()) : std::nullopt;
}

std::string TitleOf(const Session& session) {
  if (!session.has_metadata) return "A target sent no valid metadata.";
  std::string title =
      session.process + (session.process.empty() ? "pid " : ", pid ") + std::to_string(session.pid);
  if (!session.info.empty()) title += ": " + session.info;
  return session.software.empty() ? title : fmt::format("{} \"{}\"", title, session.software);
}

std::string TitleOf(const CounterSummary& counter) {
  return counter.device.empty() || counter.names_device ? counter.name
                                                        : counter.name + " on " + counter.device;
}

std::vector<std::string> LossesOf(const SessionSummary& session) {
  std::vector<std::string> sentences;
  for (const auto& [kind, loss] : session.losses.by_kind())
    sentences.push_back(Describe(loss, session.start));
  return sentences;
}

std::string_view MarkOf(bool incomplete) { return incomplete ? " (incomplete)" : ""; }

std::string FiguresOf(const NetworkSummary& network, const SessionSummary& session) {
  const Runs& runs = network.inferences;
  std::string text = reports::Counted(network.count(), "inference");
  if (network.loads > 1) text += fmt::format(" in {} loads", network.loads);
  text += MarkOf(network.incomplete);
  if (network.unfinished > 0)
    text += fmt::format(", and {} without a start or an end", network.unfinished);
  if (network.untimed > 0) {
    text += runs.first() ? fmt::format(". The time of {} is unknown", network.untimed)
                         : ". The time is unknown";
  }
  if (runs.first()) text += ". First " + Milliseconds(static_cast<double>(runs.first()->duration));
  if (!runs.worst()) return text;
  const std::uint64_t warmup = runs.all().count - runs.later().count();
  text += warmup == 1 ? ", then" : warmup == 0 ? "," : fmt::format(", and after {}", warmup);
  const Run& worst = *runs.worst();
  return text +
         fmt::format(" median {}, 95th percentile {}, worst {} (inference {}, at {:.3f} s)",
                     Milliseconds(runs.later().Median()), Milliseconds(runs.later().Percentile(95)),
                     Milliseconds(static_cast<double>(worst.duration)), worst.inference,
                     static_cast<double>(worst.start - std::min(worst.start, session.start)) / 1e9);
}

std::string FiguresOf(const CounterSummary& counter) {
  const Tally& values = counter.values;
  std::string units = counter.units.empty() ? "" : " " + counter.units;
  units += MarkOf(counter.incomplete);
  return counter.delta ? fmt::format("total {:.12g}{}", values.sum, units)
                       : fmt::format("mean {:.6g}{}, from {:.10g} to {:.10g}", values.mean(), units,
                                     values.least, values.most);
}

Ranking Rank(const NetworkSummary& network, std::size_t top) {
  const std::span layers = network.layers;
  const std::size_t ranked = std::ranges::count(layers, false, &LayerSummary::queued);
  Ranking ranking{layers.first(std::min(ranked, top))};
  const auto total = [](std::span<const LayerSummary> some) {
    double sum = 0;
    for (const LayerSummary& layer : some) sum += layer.runs.all().sum;
    return Milliseconds(sum);
  };
  if (ranked > top) {
    ranking.remarks.push_back(fmt::format("{} more, with a total of {}.", ranked - top,
                                          total(layers.subspan(top, ranked - top))));
  }
  if (ranked < layers.size()) {
    ranking.remarks.push_back(fmt::format(
        "Not ranked: {} whose time is only that to queue work for the GPU or to wait for it, {} in "
        "all.",
        reports::Counted(layers.size() - ranked, "layer"), total(layers.subspan(ranked))));
  }
  return ranking;
}

}  // namespace pipecheck::recording
