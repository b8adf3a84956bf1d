#include "recording/profile/layer_graph.h"

namespace pipecheck::recording {

void LayerGraph::OnChild(const Node& parent, const Node& child) {
  if (child.kind() == Word::kLayer) layers_[parent.guid].push_back(child.guid);
  if (child.kind() != Word::kWorkload) return;
  first_workloads_.Add(parent.guid, child.guid);
  if (parent.has_parent) last_workloads_.Add(parent.parent).first = child.guid;
}

void LayerGraph::OnRivalParent(const Node& rival, const Node& child) {
  if (child.kind() != Word::kWorkload) return;
  Dispute& dispute = disputes_[child.parent];
  if (ranks_.Add(child.guid, dispute.workloads).second) ++dispute.workloads;
  if (dispute.known_rivals.insert(rival.guid).second) dispute.rivals.push_back(rival.guid);
}

void LayerGraph::OnConnection(Guid from, Guid to) {
  if (!connections_.emplace(from, to).second) return;
  inputs_[to].push_back(from);
  sources_.insert(from);
}

std::vector<const Node*> LayerGraph::LayersOf(Guid network) const {
  const auto declared = layers_.find(network);
  if (declared == layers_.end()) return {};
  std::set<Guid> unseen(declared->second.begin(), declared->second.end());
  std::vector<const Node*> ordered;
  const auto visit = [&](Guid last) {
    if (unseen.erase(last) == 0) return;
    std::vector<std::pair<Guid, std::size_t>> path{{last, 0}};  // With its next input.
    while (!path.empty()) {
      const auto [layer, next] = path.back();
      ++path.back().second;
      if (const std::span<const Guid> inputs = InputsOf(layer); next < inputs.size()) {
        if (unseen.erase(inputs[next]) != 0) path.emplace_back(inputs[next], 0);
        continue;
      }
      path.pop_back();
      if (const Node* const node = entities_.Find(layer)) ordered.push_back(node);
    }
  };
  for (const Guid layer : declared->second) {
    if (!HasOutputs(layer)) visit(layer);
  }
  for (const Guid layer : declared->second) visit(layer);  // Those that lead to no output.
  return ordered;
}

std::span<const Guid> LayerGraph::InputsOf(Guid layer) const {
  const auto found = inputs_.find(layer);
  return found != inputs_.end() ? found->second : std::span<const Guid>();
}

const Node* LayerGraph::WorkloadOf(Guid layer) const {
  const Guid* const workload = first_workloads_.Find(layer);
  return workload ? entities_.Find(*workload) : nullptr;
}

std::optional<Guid> LayerGraph::LastWorkloadOf(Guid network) const {
  const Guid* const workload = last_workloads_.Find(network);
  return workload ? std::optional(*workload) : std::nullopt;
}

const Node* LayerGraph::LayerOf(const Node& workload) const {
  const Node* const first = entities_.ParentOf(&workload);
  if (!workload.several_parents) return first && first->kind() != Word::kNetwork ? first : nullptr;
  const std::size_t* const rank = ranks_.Find(workload.guid);
  const auto dispute = disputes_.find(workload.parent);
  if (rank == nullptr || dispute == disputes_.end() ||
      dispute->second.workloads != dispute->second.rivals.size() + 1)
    return nullptr;
  return *rank == 0 ? first : entities_.Find(dispute->second.rivals[*rank - 1]);
}

}  // namespace pipecheck::recording
