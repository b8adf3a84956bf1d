#include "recording/compare/wording.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "recording/summary/wording.h"
#include "reports/wording.h"

namespace pipecheck::recording {
namespace {

constexpr std::size_t kMostCulprits = 3;
constexpr double kShareOfACulprit = 0.2;  // Of the network's growth.
constexpr std::string_view kTryCompare = "To be sure, run both programs with pipecheck compare.";

std::string Culprits(const NetworkChange& network) {
  using enum Change::Kind;
  std::string text;
  std::size_t named = 0;
  for (const Change& layer : network.layers) {
    const bool large =
        layer.growth > 0 && layer.growth >= kShareOfACulprit * network.inferences.growth;
    const bool grew = layer.kind == kSlower || layer.kind == kNew || layer.kind == kTooFew ||
                      layer.kind == kTooNoisy;
    if (!large || !grew || named == kMostCulprits) continue;
    const std::string growth = Milliseconds(layer.growth);
    if (layer.kind == kNew) {
      text += fmt::format(" The new layer {} takes {}.", layer.name, growth);
    } else if (named == 0) {
      text += fmt::format(" The layer that grew most is {}, by {}.", layer.name, growth);
    } else {
      text += fmt::format(" {} grew by {}.", layer.name, growth);
    }
    ++named;
  }
  return text.empty() && !network.layers.empty() ? " No single layer explains it." : text;
}

std::string Grounds(const NetworkChange& network, const Comparison& comparison) {
  const Change& change = network.inferences;
  const bool in_turn = comparison.options.in_turn;
  const std::string more = in_turn ? "Raise --time-limit" : "Record more runs";
  const bool one_pair = network.pairs.size() == 1;
  const bool open = network.gate == Gate::kUnknown &&
                    (network.basis == Basis::kRange || network.basis == Basis::kFewPairs);
  if (in_turn && open && comparison.gate == Gate::kFails)
    return " The runs ended before this was clear, as another network has failed.";
  switch (network.basis) {
    case Basis::kRange:
      if (network.gate == Gate::kFails) return Culprits(network);
      if (change.range->high <= *comparison.options.max_slowdown) return "";
      return fmt::format(
          " The runs are too noisy to tell, or the change is close to the limit. {}, or use a "
          "quieter machine.",
          more);
    case Basis::kFewPairs:
      return fmt::format(
          " It takes at least {} pairs of runs to tell. {}, or make the runs shorter.",
          comparison.pairs_for_networks, more);
    case Basis::kNoMatch:
      return " has no match in the new trace.";
    case Basis::kTimeUnknown:
      return ": the time is unknown, because the trace lacks the workloads of its inferences. That "
             "is so with Arm NN's asynchronous API, if it is recorded without the preload library.";
    case Basis::kNoTime:
      return ": the baseline took no measurable time, so there is no percentage.";
    case Basis::kFewInferences:
      return fmt::format(
          "{} inferences are too few to tell: {} before and {} now, after the warm-up. Record at "
          "least {} after it.",
          change.percent ? " The" : ": the", change.runs_before, change.runs_after,
          kFewestInferences);
    case Basis::kWithinLimit:
      return one_pair ? " That is one run against one; pipecheck compare repeats them."
                      : " Each pair of runs is within it.";
    case Basis::kLayersGrew:
      return Culprits(network) + " A slower machine does not explain that.";
    case Basis::kNoisyInferences:
      return fmt::format(" The inferences are too noisy to tell. {}", kTryCompare);
    case Basis::kMachineMayExplain:
      return fmt::format(" A slower or busier machine could explain that. {}", kTryCompare);
    case Basis::kMachineMayHide:
      return fmt::format(
          " But most layers got faster and some did not, so a faster machine may hide a slowdown. "
          "{}",
          kTryCompare);
    case Basis::kPairsDisagree:
      return fmt::format(" The runs disagree, and it takes {} a side to weigh them. {}",
                         comparison.pairs_for_networks, kTryCompare);
  }
  return {};
}

std::string Explain(const NetworkChange& network, const Comparison& comparison) {
  const Change& change = network.inferences;
  std::string text = change.name;
  if (change.percent) {
    text += fmt::format(": the median changed by {}, and the limit is {:g}%.", PercentOf(change),
                        *comparison.options.max_slowdown);
  } else if (network.basis == Basis::kFewPairs) {
    text += " ran in no pair of runs.";
  }
  return text + Grounds(network, comparison);
}

}  // namespace

std::string PercentOf(const Change& change) {
  if (!change.percent) return "";
  return fmt::format("{:+.1f}%", *change.percent) +
         (change.range ? fmt::format(" ({:+.1f} to {:+.1f})", change.range->low, change.range->high)
                       : "");
}

std::string_view NameOf(Change::Kind kind) {
  constexpr std::array kNames = {"slower",
                                 "faster",
                                 "no clear change",
                                 "too noisy to tell",
                                 "too few runs to tell",
                                 "can't tell",
                                 "time unknown",
                                 "only queued",
                                 "new",
                                 "gone"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string_view NameOf(Gate gate) {
  return gate == Gate::kHolds ? "pass" : gate == Gate::kFails ? "fail" : "unknown";
}

std::string_view CapitalsOf(Gate gate) {
  return gate == Gate::kHolds ? "PASS" : gate == Gate::kFails ? "FAIL" : "UNKNOWN";
}

std::string MethodOf(const Comparison& comparison) {
  std::size_t pairs = 0;
  bool ranges = false;
  for (const NetworkChange& network : comparison.networks) {
    pairs = std::max(pairs, network.pairs.size());
    ranges = ranges || network.inferences.range;
  }
  if (pairs < 2) return "medians of one run a side";
  return fmt::format("medians of {} of runs{}", reports::Counted(pairs, "pair"),
                     ranges ? ", with ranges of 95% confidence" : "");
}

std::vector<GateLine> GateLines(const Comparison& comparison) {
  if (!comparison.options.max_slowdown) return {};
  std::vector<GateLine> lines;
  for (const NetworkChange& network : comparison.networks) {
    if (network.gate) lines.push_back({*network.gate, Explain(network, comparison)});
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
