// Fills reports/html/assets/summary.mustache. Places in a plot are percentages of its size.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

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
  const auto& [first, later] = network.inferences;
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

View ViewOf(const NetworkSummary& network) {
  const auto row = [&](const LayerSummary& layer) {
    const Tally all = layer.runs.All();
    return Object({{"name", layer.name},
                   {"backend", layer.backend},
                   {"runs", std::to_string(all.count)},
                   {"median", Milliseconds(MedianOf(layer.runs.later))},
                   {"total", Milliseconds(all.sum)},
                   {"share", fmt::format("{:.1f}%", 100 * layer.share)},
                   {"bar", Percent(layer.share > 0 ? layer.share / network.layers[0].share : 0)}});
  };
  return Object({{"name", network.name},
                 {"figures", FiguresOf(network)},
                 {"plot", PlotOf(network)},
                 {"has_layers", !network.layers.empty()},
                 {"layers", ListOf(network.layers, row)}});
}

View ViewOf(const SessionSummary& session) {
  const auto row = [](const CounterSummary& counter) {
    return Object({{"name", counter.name},
                   {"figures", FiguresOf(counter)},
                   {"samples", std::to_string(counter.values.count)}});
  };
  return Object(
      {{"title", TitleOf(session.session)},
       {"networks", ListOf(session.networks, [](const auto& each) { return ViewOf(each); })},
       {"has_counters", !session.counters.empty()},
       {"counters", ListOf(session.counters, row)}});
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

View ViewOf(const Comparison& comparison) {
  const auto line = [](const GateLine& each) {
    return Object({{"tone", ToneOf(each.gate)},
                   {"word", std::string(NameOf(each.gate))},
                   {"text", each.text}});
  };
  const auto network = [](const NetworkChange& each) {
    View view = ViewOf(each.inferences);
    view.set("layers", ListOf(each.layers, [](const Change& layer) { return ViewOf(layer); }));
    return view;
  };
  return Object({{"gates", ListOf(GateLines(comparison), line)},
                 {"changes", ListOf(comparison.networks, network)}});
}

}  // namespace

std::string SummaryPage(const Summary& summary, const std::optional<Comparison>& comparison) {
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
      Object(
          {{"page_title", process.empty() ? "Profile" : "Profile of " + process},
           {"tone", comparison && comparison->gate ? ToneOf(*comparison->gate) : "skip"},
           {"notes", notes},
           {"comparison", comparison ? ViewOf(*comparison) : View(false)},
           {"sessions", ListOf(summary.sessions, [](const auto& each) { return ViewOf(each); })}}));
}

}  // namespace pipecheck::recording
