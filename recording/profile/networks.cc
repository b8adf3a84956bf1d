#include "recording/profile/networks.h"

#include <vector>

#include <fmt/format.h>

namespace pipecheck::recording {
namespace {

// What Arm NN sends for a layer that has none.
constexpr std::string_view kNoName = "<Unnamed>";

std::string GivenName(const Node* node) {
  const std::string_view name = node ? ViewOf(node->name) : "";
  return std::string(name == kNoName ? "" : name);
}

}  // namespace

const Network& Networks::Load::network() const { return model->network; }
std::uint64_t Networks::Load::NumberAnInference() const { return ++model->inferences; }

Networks::Load& Networks::Entry(Guid network) {
  const auto [load, is_new] = by_guid_.Add(network);
  if (is_new) load = &loads_.emplace_back(Load{.guid = network});
  return *load;
}

void Networks::OnDeclared(Guid network) {
  Load& load = Entry(network);
  if (load.model == nullptr && !std::exchange(load.queued, true)) unresolved_.push_back(&load);
}

void Networks::OnStart(Guid network, std::uint64_t time) { Entry(network).born = time; }

void Networks::OnEnd(Guid network, std::uint64_t time) {
  Model& model = *LoadOf(entities_.Find(network)).model;
  if (!model.network.given.empty()) return;
  model.died = time;
  joinable_[{"", model.network.shape}].emplace(model.network.index, &model);
}

Networks::Load& Networks::LoadOf(const Node* network) {
  if (network == nullptr) {
    if (unknown_.model != nullptr) return unknown_;
    const Network stand_in{
        .index = models_.size(), .name = names_.Take("unknown network"), .known = false};
    unknown_.model = &models_.emplace_back(Model{.network = stand_in});
    unknown_.number = 1;
    return unknown_;
  }
  Load& load = Entry(network->guid);
  for (; load.model == nullptr && load.queued; unresolved_.pop_front())
    Resolve(*unresolved_.front());
  if (load.model == nullptr) Resolve(load);
  return load;
}

Layer Networks::Describe(const Node& layer, std::size_t place) const {
  Layer described{.given = GivenName(&layer)};
  if (described.given.empty()) described.given = GivenName(graph_.WorkloadOf(layer.guid));
  described.name = described.given.empty() ? fmt::format("layer {}", place + 1) : described.given;
  described.has_outputs = graph_.HasOutputs(layer.guid);
  for (const Guid input : graph_.InputsOf(layer.guid)) {
    ++described.inputs;
    const Node* const workload = graph_.WorkloadOf(input);
    if (workload && OnlyQueues(ViewOf(workload->backend))) described.waits = true;
  }
  return described;
}

void Networks::Resolve(Load& load) {
  const std::vector<const Node*> nodes = graph_.LayersOf(load.guid);
  std::map<Guid, std::size_t> places;
  std::vector<Layer> layers;
  layers.reserve(nodes.size());
  Identity identity{GivenName(entities_.Find(load.guid)), ""};
  std::string& shape = identity.second;
  for (const Node* const node : nodes) {
    const Layer& layer = layers.emplace_back(Describe(*node, layers.size()));
    places.emplace(node->guid, places.size());
    // Arm NN declares the workloads at either end only when they run.
    const bool is_end = (layer.inputs > 0) != layer.has_outputs;
    const Node* const workload = is_end ? nullptr : graph_.WorkloadOf(node->guid);
    shape += fmt::format("{}\t{}\t", layer.given, workload ? ViewOf(workload->backend) : "");
    if (node->properties) shape += OperatorIn(*node->properties);
    for (const Guid input : graph_.InputsOf(node->guid))
      shape += fmt::format("\t{}", places.contains(input) ? places[input] : nodes.size());
    shape += '\n';
  }
  load.model = &ModelFor(load, identity);
  load.number = ++load.model->loads;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    layers[i].name = load.names.Take(layers[i].name);
    load.layers.Add(nodes[i]->guid, &Add(load, std::move(layers[i])));
  }
}

Networks::Model& Networks::ModelFor(const Load& load, const Identity& identity) {
  const auto& [given, shape] = identity;
  if (const auto found = joinable_.find(identity);
      found != joinable_.end() && !found->second.empty()) {
    Model& earlier = *found->second.begin()->second;
    if (!given.empty()) return earlier;
    if (!load.born || earlier.died <= *load.born) {
      found->second.erase(found->second.begin());
      return earlier;
    }
  }
  const std::size_t number = models_.size() + (unknown_.model == nullptr ? 1 : 0);
  const Network network{
      .index = models_.size(),
      .name = names_.Take(given.empty() ? fmt::format("network {}", number) : given),
      .given = given,
      .shape = shape};
  Model& model = models_.emplace_back(Model{.network = network});
  if (!given.empty()) joinable_[identity].emplace(network.index, &model);
  return model;
}

const Layer& Networks::Add(Load& load, Layer layer) {
  const auto [entry, is_new] = load.model->layers.try_emplace(layer.name);
  if (!is_new) return *entry->second;
  std::deque<Layer>& layers = load.model->network.layers;
  layer.place = layers.size();
  return *(entry->second = &layers.emplace_back(std::move(layer)));
}

const Layer& Networks::LayerOf(Load& load, const Node& workload) {
  const Node* const owner = graph_.LayerOf(workload);
  const Guid key = owner ? owner->guid : workload.guid;
  if (const Layer* const* const known = load.layers.Find(key)) return **known;

  Layer layer;
  if (owner != nullptr) {
    layer = Describe(*owner, load.network().layers.size());
  } else if (const Node* const first = entities_.ParentOf(&workload);
             first && workload.several_parents) {
    const Layer* const* const claimed = load.layers.Find(first->guid);
    layer = Describe(*first, claimed ? (*claimed)->place : load.network().layers.size());
    layer.name += " (?)";
    layer.doubtful = true;
  } else if (const std::string name = GivenName(&workload); !name.empty() || !workload.type) {
    // These may be new in each inference, as Arm NN's are that export an output.
    const std::string shown = name.empty() ? "undeclared workloads" : name;
    return Add(load, {.name = shown, .given = shown});
  } else {
    layer.name = fmt::format("workload {}", ++load.loose_workloads);
  }
  layer.name = load.names.Take(layer.name);
  return *load.layers.Add(key, &Add(load, std::move(layer))).first;
}

}  // namespace pipecheck::recording
