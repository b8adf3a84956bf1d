// One side of a comparison: for each network, a few figures from each run of its program.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "recording/summary/summary.h"

namespace pipecheck::recording {

// Of a network's inferences, or of a layer's executions, in one run and after the warm-up.
struct Times {
  std::uint64_t count = 0;  // If it is 0, the times are those of the warm-up.
  double median = 0;
  double margin = 0;  // Of the median, within this run.
  double low = 0;     // The 10th percentile.
  double high = 0;    // The 90th.
  double mean = 0;
  double turns = 1;  // How often it runs in one inference.
};

struct NetworkRun {
  std::size_t run = 0;
  std::optional<Times> inferences{};           // Nothing if their time is unknown.
  std::vector<std::optional<Times>> layers{};  // As in the pool. Later ones may be missing.

  const Times* layer(std::optional<std::size_t> index) const {
    return index && *index < layers.size() && layers[*index] ? &*layers[*index] : nullptr;
  }
};

struct PooledLayer {
  Layer layer{};
  std::string backend{};
  std::string op{};
  bool queued = false;
};

struct Pool {
  std::string program{};
  std::string name{};  // In its first session.
  std::string given{};
  std::string shape{};
  std::vector<PooledLayer> layers{};  // In the order of the graph.
  std::map<std::string, std::size_t> layer_indexes{};
  std::vector<NetworkRun> runs{};
};

class Pools {
 public:
  // Each of its sessions is a run.
  void AddEachSession(const Summary& summary);
  // All of them are one run together.
  void AddOneRun(const Summary& summary);

  const std::vector<Pool>& pools() const { return pools_; }
  // With its program's name, if there are several programs. No other pool has it.
  std::vector<std::string> Names() const;
  const std::vector<std::string>& notes() const { return notes_; }
  bool whole() const { return whole_; }

 private:
  // The program, the given name, the shape, and how many such its session has before it.
  using Key = std::tuple<std::string, std::string, std::string, std::size_t>;

  void Add(const SessionSummary& session);
  void AddNotes(const Summary& summary);

  std::vector<Pool> pools_;
  std::map<Key, std::size_t> indexes_;
  std::size_t runs_ = 0;
  std::vector<std::string> notes_;
  bool whole_ = true;
};

// Each time is the geometric mean of theirs, so a change in any of them shows.
NetworkRun Combine(std::span<const NetworkRun> runs);

// Needs at least one.
double MedianAmong(std::vector<double> values);

}  // namespace pipecheck::recording
