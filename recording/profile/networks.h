// Decides which of a session's network entities are loads of one model, and names their layers.
//
// Two are one model if they have the same name and the same graph. Without a name the earlier must
// also have ended before the later began, since models of different sizes may share a graph.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "recording/profile/layer_graph.h"
#include "recording/profile/unique_names.h"

namespace pipecheck::recording {

class Networks {
  struct Model;

 public:
  // One network entity.
  struct Load {
    Guid guid = 0;
    Model* model = nullptr;
    std::uint64_t number = 0;  // Among those of its model, from 1.
    std::optional<std::uint64_t> born{};
    bool queued = false;
    GuidMap<const Layer*> layers{};  // By the layer, or by a workload that has none.
    UniqueNames names{};
    std::size_t loose_workloads = 0;

    const Network& network() const;
    std::uint64_t NumberAnInference() const;
  };

  Networks(const Entities& entities, const LayerGraph& graph)
      : entities_(entities), graph_(graph) {}

  void OnDeclared(Guid network);
  void OnStart(Guid network, std::uint64_t time);
  void OnEnd(Guid network, std::uint64_t time);

  // The first call decides its model, and those of all that were declared before it. Null gives
  // the one for work whose network is not known.
  Load& LoadOf(const Node* network);
  const Layer& LayerOf(Load& load, const Node& workload);

 private:
  using Identity = std::pair<std::string, std::string>;  // The given name, and the shape.
  struct Model {
    Network network{};
    std::uint64_t loads = 0;
    std::uint64_t inferences = 0;
    std::uint64_t died = 0;
    std::map<std::string, const Layer*> layers{};  // By name.
  };

  Load& Entry(Guid network);
  void Resolve(Load& load);
  Model& ModelFor(const Load& load, const Identity& identity);
  Layer Describe(const Node& layer, std::size_t place) const;
  static const Layer& Add(Load& load, Layer layer);

  const Entities& entities_;
  const LayerGraph& graph_;
  std::deque<Load> loads_;
  GuidMap<Load*> by_guid_;
  std::deque<Load*> unresolved_;  // In the order of their declarations.
  Load unknown_;
  std::deque<Model> models_;
  // Those that a new load may join, by their index.
  std::map<Identity, std::map<std::size_t, Model*>> joinable_;
  UniqueNames names_;
};

// Whether a workload there returns as soon as its work is in a queue.
inline bool OnlyQueues(std::string_view backend) {
  return backend == "GpuAcc" || backend == "GpuFsa";
}

}  // namespace pipecheck::recording
