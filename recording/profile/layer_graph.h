// How a session's networks, layers and workloads are linked.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "recording/profile/entities.h"
#include "reference/timeline/guid_map.h"

namespace pipecheck::recording {

class LayerGraph {
 public:
  explicit LayerGraph(const Entities& entities) : entities_(entities) {}

  // The first link that makes `child` a child, and each one from another parent.
  void OnChild(const Node& parent, const Node& child);
  void OnRivalParent(const Node& rival, const Node& child);
  void OnConnection(Guid from, Guid to);

  // Each after those that feed it, and one branch after another. So a layer that is put into one
  // branch leaves the order of all others as it was.
  std::vector<const Node*> LayersOf(Guid network) const;
  std::span<const Guid> InputsOf(Guid layer) const;
  bool HasOutputs(Guid layer) const { return sources_.contains(layer); }
  // The first that was declared, or null.
  const Node* WorkloadOf(Guid layer) const;
  std::optional<Guid> LastWorkloadOf(Guid network) const;

  // Null if no layer claims it, or if several do and nothing tells which is right.
  const Node* LayerOf(const Node& workload) const;

 private:
  // Switched on after a network was loaded, Arm NN's timeline lists all workloads under each inner
  // layer. But it lists both in the order in which they run. This is kept with the first layer.
  struct Dispute {
    std::size_t workloads = 0;
    std::vector<Guid> rivals{};
    std::set<Guid> known_rivals{};
  };

  const Entities& entities_;
  std::map<Guid, std::vector<Guid>> layers_;  // By network.
  std::map<Guid, std::vector<Guid>> inputs_;
  std::set<std::pair<Guid, Guid>> connections_;
  std::set<Guid> sources_;
  GuidMap<Guid> first_workloads_;  // By layer.
  GuidMap<Guid> last_workloads_;   // By network.
  std::map<Guid, Dispute> disputes_;
  GuidMap<std::size_t> ranks_;  // Of a workload in its dispute.
};

}  // namespace pipecheck::recording
