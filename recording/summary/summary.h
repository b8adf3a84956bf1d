// What traces come to. Times are in nanoseconds, and all text is printable.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "recording/profile/profile.h"
#include "recording/summary/runs.h"

namespace pipecheck::recording {

inline constexpr std::size_t kAllLayers = std::numeric_limits<std::size_t>::max();

struct LayerSummary {
  Layer layer{};
  std::string backend{};
  std::string op{};
  bool queued = false;  // See Slice::queued.
  Runs runs{};
  // Of the time of its network's layers that are not queued, from 0 to 1, if they took any.
  std::optional<double> share{};
};

struct OperatorSummary {
  std::string name{};
  std::size_t layers = 0;
  double total = 0;
  double share = 0;
};

// The inferences that began in a short stretch of time.
struct Period {
  std::uint64_t start = 0;  // Of the earliest.
  Tally durations{};
};

struct NetworkSummary {
  Network network{};
  std::uint64_t loads = 0;
  Runs inferences{};
  // What a comparison goes by: the median of the later inferences. Loads without a name may be
  // models of different sizes, and a median would hide all but one. So for those it is the
  // geometric mean of their medians.
  std::optional<double> typical{};
  std::uint64_t untimed = 0;      // Further inferences, whose time is unknown.
  std::uint64_t unfinished = 0;   // Those that lack a start or an end.
  std::vector<Period> periods{};  // Of the later inferences, by time.
  // Those that ran: the slowest first, and the queued ones last.
  std::vector<LayerSummary> layers{};
  std::vector<OperatorSummary> operators{};
  bool incomplete = false;  // Its session has lost a part of its timeline.

  std::uint64_t count() const { return inferences.all().count + untimed; }
};

struct CounterSummary {
  std::string name{};  // No other counter of its session has it.
  std::string device{};
  std::string units{};
  bool delta = false;
  bool per_job = false;
  bool names_device = false;  // Another device has a counter of that name.
  Tally values{};
  bool incomplete = false;  // Its session has lost samples.
};

struct SessionSummary {
  Session session{};
  std::vector<NetworkSummary> networks{};  // In the order in which they were loaded.
  std::vector<CounterSummary> counters{};
  // If none was captured: the names and descriptions of those that the target has.
  std::vector<std::pair<std::string, std::string>> offered{};
  Losses losses{};
  std::uint64_t start = ~std::uint64_t{0};  // The time of its first event or sample.
};

struct Summary {
  std::vector<SessionSummary> sessions{};
  std::vector<std::string> notes{};
  bool whole = true;  // Nothing is lost or cut off.
};

}  // namespace pipecheck::recording
