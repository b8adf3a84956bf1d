// Fills reports/html/assets/summary.mustache. Places in a plot are percentages of its size.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "recording/compare/wording.h"
#include "recording/summary/formats/formats.h"
#include "recording/summary/wording.h"
#include "reports/html/view.h"

namespace pipecheck::recording {
namespace {

using reports::html::List;
using reports::html::Object;
using reports::html::View;

View ListOf(const auto& items, auto view_of) {
  View list = List();
  for (const auto& item : items) list.push_back(view_of(item));
  return list;
}

std::string Percent(double part) { return fmt::format("{:.2f}", 100 * part); }

// From 0 to a round number of nanoseconds, in round steps.
struct Axis {
  explicit Axis(double most) {
    most = std::max(most, 5.0);
    step = std::pow(10, std::floor(std::log10(most / 5)));
    for (const double factor : {2.0, 2.5, 2.0}) {
      if (most > 6 * step) step *= factor;
    }
    steps = static_cast<int>(std::ceil(most / step));
  }

  double PartOf(double value) const { return value / (step * steps); }

  View Ticks() const {
    const bool seconds = step >= 1e8;
    View ticks = List();
    for (int i = 0; i <= steps; ++i) {
      ticks.push_back(Object({{"at", Percent(PartOf(i * step))},
                              {"label", fmt::format("{:g} {}", i * step / (seconds ? 1e9 : 1e6),
                                                    seconds ? "s" : "ms")}}));
    }
    return ticks;
  }

  double step = 0;
  int steps = 0;
};

View PlotOf(const NetworkSummary& network) {
  const std::optional<Run>& first = network.inferences.first();
  const Durations& later = network.inferences.later();
  if (!first || network.periods.empty()) return false;
  const std::uint64_t origin = first->start;
  const Axis across(static_cast<double>(network.periods.back().start - origin));
  const Axis up(later.tally().most);
  const auto mark = [&](const Period& period) {
    const Tally& each = period.durations;
    const auto time = static_cast<double>(period.start - origin);
    const std::string figures =
        each.count == 1 ? Milliseconds(each.sum)
                        : fmt::format("{} inferences, mean {}, from {} to {}", each.count,
                                      Milliseconds(each.mean()), Milliseconds(each.least),
                                      Milliseconds(each.most));
    return Object({{"x", Percent(across.PartOf(time))},
                   {"y", Percent(1 - up.PartOf(each.mean()))},
                   {"low", Percent(1 - up.PartOf(each.least))},
                   {"high", Percent(1 - up.PartOf(each.most))},
                   {"tip", fmt::format("At {:.3f} s: {}", time / 1e9, figures)}});
  };
  return Object({{"marks", ListOf(network.periods, mark)},
                 {"across", across.Ticks()},
                 {"up", up.Ticks()},
                 {"median_y", Percent(1 - up.PartOf(later.Median()))},
                 {"grouped", network.periods.size() < later.count()}});
}

View ViewOf(const NetworkSummary& network, const SessionSummary& session, std::size_t top) {
  const auto bar = [](std::optional<double> share, std::optional<double> most) {
    return Percent(share > 0 ? *share / *most : 0);
  };
  const auto layer_row = [&](const LayerSummary& layer) {
    return Object({{"name", layer.layer.name},
                   {"backend", layer.backend},
                   {"runs", std::to_string(layer.runs.all().count)},
                   {"median", Milliseconds(MedianOf(layer.runs.later()))},
                   {"total", Milliseconds(layer.runs.all().sum)},
                   {"share", ShareOf(layer.share)},
                   {"bar", bar(layer.share, network.layers[0].share)}});
  };
  const auto operator_row = [&](const OperatorSummary& each) {
    return Object({{"name", each.name},
                   {"count", std::to_string(each.layers)},
                   {"total", Milliseconds(each.total)},
                   {"share", ShareOf(each.share)},
                   {"bar", bar(each.share, network.operators[0].share)}});
  };
  const Ranking ranking = Rank(network, top);
  return Object({{"name", network.network.name},
                 {"figures", FiguresOf(network, session)},
                 {"plot", PlotOf(network)},
                 {"has_layers", !ranking.layers.empty()},
                 {"layers", ListOf(ranking.layers, layer_row)},
                 {"remarks", ListOf(ranking.remarks, [](const std::string& each) { return each; })},
                 {"has_operators", !network.operators.empty()},
                 {"operators", ListOf(network.operators, operator_row)}});
}

View ViewOf(const SessionSummary& session, std::size_t top) {
  const auto row = [](const CounterSummary& counter) {
    return Object({{"name", TitleOf(counter)},
                   {"figures", FiguresOf(counter)},
                   {"samples", std::to_string(counter.values.count)}});
  };
  const auto network = [&](const NetworkSummary& each) { return ViewOf(each, session, top); };
  return Object({{"title", TitleOf(session.session)},
                 {"networks", ListOf(session.networks, network)},
                 {"has_counters", !session.counters.empty()},
                 {"counters", ListOf(session.counters, row)}});
}

// Each pair of runs from left to right, with a mark for either side.
View PlotOf(const NetworkChange& network) {
  if (network.pairs.size() < 2) return false;
  double most = 0;
  for (const auto& [before, after] : network.pairs) most = std::max({most, before, after});
  const Axis up(most);
  const auto count = static_cast<double>(network.pairs.size());
  int number = 0;
  const auto mark = [&](const std::pair<double, double>& pair) {
    ++number;
    return Object({{"x", Percent((number - 0.5) / count)},
                   {"before_y", Percent(1 - up.PartOf(pair.first))},
                   {"after_y", Percent(1 - up.PartOf(pair.second))},
                   {"tip", fmt::format("Pair {}: before {}, now {}", number,
                                       Milliseconds(pair.first), Milliseconds(pair.second))}});
  };
  return Object({{"marks", ListOf(network.pairs, mark)},
                 {"count", std::to_string(network.pairs.size())},
                 {"up", up.Ticks()}});
}

View ViewOf(const Change& change) {
  using enum Change::Kind;
  return Object({{"name", change.name},
                 {"before", Milliseconds(change.before)},
                 {"after", Milliseconds(change.after)},
                 {"percent", PercentOf(change)},
                 {"word", std::string(NameOf(change.kind))},
                 {"tone", change.kind == kSlower   ? "fail"
                          : change.kind == kFaster ? "pass"
                                                   : "skip"}});
}

std::string ToneOf(Gate gate) {
  return gate == Gate::kUnknown ? "warn" : std::string(NameOf(gate));
}

View ViewOf(const Comparison& comparison, std::size_t top) {
  const auto line = [](const GateLine& each) {
    return Object({{"tone", ToneOf(each.gate)},
                   {"word", std::string(NameOf(each.gate))},
                   {"text", each.text}});
  };
  const auto network = [&](const NetworkChange& each) {
    View view = ViewOf(each.inferences);
    const auto shown = std::span(each.layers).first(std::min(each.layers.size(), top));
    view.set("layers", ListOf(shown, [](const Change& layer) { return ViewOf(layer); }));
    const std::size_t more = each.layers.size() - shown.size();
    view.set("more", more > 0 ? View(std::to_string(more)) : View(false));
    view.set("plot", PlotOf(each));
    return view;
  };
  return Object({{"gates", ListOf(GateLines(comparison), line)},
                 {"method", MethodOf(comparison)},
                 {"changes", ListOf(comparison.networks, network)}});
}

}  // namespace

std::string SummaryPage(const Summary& summary, const std::optional<Comparison>& comparison,
                        std::size_t top) {
  View notes = ListOf(summary.notes, [](const std::string& note) { return note; });
  for (const SessionSummary& session : summary.sessions) {
    for (const std::string& loss : LossesOf(session))
      notes.push_back(fmt::format("Lost by pid {}. {}", session.session.pid, loss));
  }
  if (comparison) {
    for (const std::string& note : comparison->notes) notes.push_back("In the baseline: " + note);
  }
  const std::string process = summary.sessions.empty() ? "" : summary.sessions[0].session.process;
  return reports::html::RenderAsset(
      "summary",
      Object({{"page_title", process.empty() ? "Profile" : "Profile of " + process},
              {"tone", comparison && comparison->gate ? ToneOf(*comparison->gate) : "skip"},
              {"notes", notes},
              {"comparison", comparison ? ViewOf(*comparison, top) : View(false)},
              {"sessions",
               ListOf(summary.sessions, [&](const auto& each) { return ViewOf(each, top); })}}));
}

}  // namespace pipecheck::recording
