#include "recording/summary/operators.h"

#include <algorithm>
#include <cctype>
#include <map>

namespace pipecheck::recording {
namespace {

// Takes ":12" off its end.
bool DropIndex(std::string_view& name) {
  const std::size_t last = name.find_last_not_of("0123456789");
  if (last == std::string_view::npos || last + 1 == name.size() || name[last] != ':') return false;
  name = name.substr(0, last);
  return true;
}

std::string_view OperatorInName(std::string_view name) {
  // The optimiser's names are such as "fused-Activation:RELU-into-Conv2D:0:12".
  constexpr std::string_view kInto = "-into-";
  if (const std::size_t into = name.rfind(kInto); into != std::string_view::npos)
    name.remove_prefix(into + kInto.size());
  const bool has_operator_index = DropIndex(name);
  const bool has_subgraph_index = DropIndex(name);
  if (!has_operator_index || !has_subgraph_index) return {};
  name = name.substr(0, name.find(':'));
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return std::ranges::all_of(name, in_word) ? name : "";
}

}  // namespace

std::string OperatorOf(const Slice& execution) {
  const std::string_view op = OperatorIn(execution.properties);
  return std::string(op.empty() ? OperatorInName(execution.layer->given) : op);
}

std::vector<OperatorSummary> TotalsByOperator(const std::vector<LayerSummary>& layers) {
  std::map<std::string, OperatorSummary> by_name;
  for (const LayerSummary& layer : layers) {
    if (!layer.share) continue;
    OperatorSummary& sum = by_name[layer.op];
    sum.name = layer.op.empty() ? "(unknown)" : layer.op;
    ++sum.layers;
    sum.total += layer.runs.all().sum;
    sum.share += *layer.share;
  }
  if (by_name.size() == by_name.count("")) return {};
  std::vector<OperatorSummary> totals;
  totals.reserve(by_name.size());
  for (auto& [name, sum] : by_name) totals.push_back(std::move(sum));
  std::ranges::stable_sort(totals, std::greater(), &OperatorSummary::total);
  return totals;
}

}  // namespace pipecheck::recording
