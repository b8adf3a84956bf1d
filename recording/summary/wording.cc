#include "recording/summary/wording.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "reports/wording.h"

namespace pipecheck::recording {
namespace {

std::string Culprit(const NetworkChange& network) {
  const auto layer = std::ranges::max_element(network.layers, {}, &Change::growth);
  if (layer == network.layers.end() || layer->growth() <= 0) return " No layer has grown.";
  if (4 * layer->growth() < network.inferences.growth()) return " No single layer explains it.";
  const std::string growth = Milliseconds(layer->growth());
  if (layer->kind == Change::Kind::kNew)
    return fmt::format(" The new layer {} takes {}.", layer->name, growth);
  return fmt::format(" The layer that grew most is {}, by {}.", layer->name, growth);
}

std::string Explain(const NetworkChange& network, double limit) {
  const Change& change = network.inferences;
  if (change.kind == Change::Kind::kGone) return change.name + " has no match in the new trace.";
  const std::string too_few = fmt::format(
      "too few to tell: {} before and {} now, without the first. Record at least {} inferences.",
      change.runs_before, change.runs_after, kFewestRuns + 1);
  if (!change.percent) return change.name + ": the runs are " + too_few;

  std::string text = fmt::format("{}: the median changed by {}, and the limit is {:g}%.",
                                 change.name, PercentOf(change), limit);
  if (network.gate == Gate::kFails) text += Culprit(network);
  if (!change.margin) return text + " The runs are " + too_few;
  if (*change.percent - *change.margin <= limit && *change.percent + *change.margin > limit) {
    text += " The runs are too noisy to tell. Record more of them, or on a quieter machine.";
  }
  return text;
}

}  // namespace

std::string Milliseconds(std::optional<double> nanoseconds) {
  if (!nanoseconds) return "-";
  // At least two digits that are not leading zeros.
  const int decimals = *nanoseconds <= 0 || *nanoseconds >= 1e4 ? 3 : *nanoseconds >= 1e3 ? 4 : 6;
  return fmt::format("{:.{}f} ms", *nanoseconds / 1e6, decimals);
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

std::vector<std::string> LossesOf(const SessionSummary& session) {
  std::vector<std::string> sentences;
  for (const auto& [kind, loss] : session.losses.by_kind())
    sentences.push_back(Describe(loss, session.start));
  return sentences;
}

std::string_view MarkOf(bool incomplete) { return incomplete ? " (incomplete)" : ""; }

std::string FiguresOf(const NetworkSummary& network) {
  const auto& [first, later] = network.inferences;
  std::string text = reports::Counted(network.inferences.All().count, "inference");
  text += MarkOf(network.incomplete);
  if (network.unfinished > 0)
    text += fmt::format(", and {} without a start or an end", network.unfinished);
  if (first) text += ". First " + Milliseconds(static_cast<double>(first->duration));
  if (later.count() == 0) return text;
  return text + fmt::format(", then median {}, 95th percentile {}, worst {}",
                            Milliseconds(later.Median()), Milliseconds(later.Percentile(95)),
                            Milliseconds(later.tally().most));
}

std::string FiguresOf(const CounterSummary& counter) {
  const Tally& values = counter.values;
  std::string units = counter.units.empty() ? "" : " " + counter.units;
  units += MarkOf(counter.incomplete);
  return counter.delta ? fmt::format("total {:.12g}{}", values.sum, units)
                       : fmt::format("mean {:.6g}{}, from {:.10g} to {:.10g}", values.mean(), units,
                                     values.least, values.most);
}

std::string PercentOf(const Change& change) {
  if (!change.percent) return "";
  return fmt::format("{:+.1f}%", *change.percent) +
         (change.margin ? fmt::format(" ± {:.1f}", *change.margin) : "");
}

std::string_view NameOf(Change::Kind kind) {
  constexpr std::array kNames = {
      "slower", "faster", "no clear change", "too noisy to tell", "too few runs to tell",
      "new",    "gone"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string_view NameOf(Gate gate) {
  return gate == Gate::kHolds ? "pass" : gate == Gate::kFails ? "fail" : "unknown";
}

std::vector<GateLine> GateLines(const Comparison& comparison) {
  if (!comparison.max_slowdown) return {};
  std::vector<GateLine> lines;
  for (const NetworkChange& network : comparison.networks) {
    if (network.gate) lines.push_back({*network.gate, Explain(network, *comparison.max_slowdown)});
  }
  if (!comparison.whole) {
    lines.push_back({Gate::kUnknown,
                     "A trace has lost data or is cut off, so nothing can pass. Record it again."});
  }
  if (lines.empty())
    lines.push_back(
        {Gate::kUnknown, "The baseline has no whole inference, so nothing was compared."});
  return lines;
}

}  // namespace pipecheck::recording
