// What has changed since a baseline, and whether that is within a limit.
//
// Runs of one program differ far more than the inferences within a run. So each run counts once,
// with its median, and runs are compared in pairs. With enough pairs, median_range.h gives a range
// for each change. With fewer there is none, and only machine_speed.h can show that something grew.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "recording/compare/median_range.h"
#include "recording/compare/pools.h"

namespace pipecheck::recording {

// With fewer on either side, not even the fastest and the slowest inference are likely to enclose
// a run's true median.
inline constexpr std::uint64_t kFewestInferences = 5;

struct Change {
  enum class Kind : std::uint8_t {
    kSlower,
    kFaster,
    kSame,
    kTooNoisy,
    kTooFew,
    kUnsure,  // It may be the machine.
    kUntimed,
    kQueued,
    kNew,
    kGone,
  };

  std::string name{};
  Kind kind = Kind::kSame;
  std::optional<double> before{};  // The median of the runs' medians.
  std::optional<double> after{};
  std::uint64_t runs_before = 0;  // Inferences or executions, after the warm-up.
  std::uint64_t runs_after = 0;
  std::optional<double> percent{};  // The median of the pairs' changes. Positive if it is slower.
  std::optional<Range> range{};     // Of the true percentage.
  double growth = 0;                // The same in nanoseconds, for one inference.
};

// The later one outweighs the earlier.
enum class Gate : std::uint8_t { kHolds, kUnknown, kFails };

// What a network's gate rests on.
enum class Basis : std::uint8_t {
  kRange,
  kFewPairs,
  kNoMatch,
  kTimeUnknown,
  kNoTime,  // In the baseline.
  kFewInferences,
  // These are for pairs that are too few for a range.
  kWithinLimit,
  kLayersGrew,
  kNoisyInferences,
  kMachineMayExplain,
  kMachineMayHide,
  kPairsDisagree,
};

struct NetworkChange {
  Change inferences{};
  std::vector<Change> layers{};  // The largest change first, whichever its direction.
  std::vector<std::pair<double, double>> pairs{};  // Each one's medians, before and after.
  Basis basis = Basis::kRange;
  std::optional<Gate> gate{};  // With a limit, unless the network is new.
};

struct CompareOptions {
  std::optional<double> max_slowdown{};  // In percent.
  // The runs were recorded in pairs, and more can be had. So only a range decides.
  bool in_turn = false;
};

struct Comparison {
  CompareOptions options{};
  std::vector<NetworkChange> networks{};
  std::size_t pairs_for_networks = 0;  // So many give ranges.
  std::size_t pairs_for_layers = 0;
  std::optional<Gate> gate{};        // With a limit.
  std::vector<std::string> notes{};  // The baseline's.
  bool whole = true;                 // Neither side has a loss or a cut.
};

Comparison Compare(const Pools& baseline, const Pools& now, const CompareOptions& options);

}  // namespace pipecheck::recording
