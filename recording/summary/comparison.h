// What has changed since a baseline, and whether that is within a limit.
//
// It compares medians, without first runs. The runs of one network in several sessions are pooled.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "recording/summary/summary.h"

namespace pipecheck::recording {

// With fewer on either side, not even the fastest and the slowest run are likely to enclose the
// true median.
inline constexpr std::uint64_t kFewestRuns = 5;

struct Change {
  enum class Kind : std::uint8_t { kSlower, kFaster, kSame, kTooNoisy, kTooFew, kNew, kGone };

  std::string name{};
  Kind kind = Kind::kSame;
  std::optional<double> before{};  // The medians.
  std::optional<double> after{};
  std::uint64_t runs_before = 0;
  std::uint64_t runs_after = 0;
  std::optional<double> percent{};  // Positive if it is slower.
  std::optional<double> margin{};   // The true percentage may be off by this much.

  double growth() const { return after.value_or(0) - before.value_or(0); }
};

// The later one outweighs the earlier.
enum class Gate : std::uint8_t { kHolds, kUnknown, kFails };

struct NetworkChange {
  Change inferences{};
  std::vector<Change> layers{};  // The largest change first, whichever its direction.
  std::optional<Gate> gate{};    // With a limit, unless the network is new.
};

struct Comparison {
  std::vector<NetworkChange> networks{};
  std::optional<double> max_slowdown{};  // In percent.
  std::optional<Gate> gate{};            // With a limit.
  std::vector<std::string> notes{};      // The baseline's.
  bool whole = true;                     // Neither side has a loss or a cut.
};

Comparison Compare(const Summary& baseline, const Summary& summary,
                   std::optional<double> max_slowdown);

}  // namespace pipecheck::recording
