// What traces come to. Times are in nanoseconds, and all text is printable.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "recording/profile/profile.h"
#include "recording/summary/durations.h"

namespace pipecheck::recording {

struct Run {
  std::uint64_t start = 0;
  std::uint64_t duration = 0;
};

// The first run fills caches and allocates memory, so it is set apart.
struct Runs {
  std::optional<Run> first{};
  Durations later{};

  // Gives the run that has joined `later`.
  std::optional<Run> Add(Run run) {
    if (!first) {
      first = run;
      return std::nullopt;
    }
    if (run.start < first->start) std::swap(run, *first);
    later.Add(run.duration);
    return run;
  }

  Tally All() const {
    Tally all = later.tally();
    if (first) all.Add(static_cast<double>(first->duration));
    return all;
  }
};

struct LayerSummary {
  std::string name{};  // No other layer of its network has it.
  std::string backend{};
  bool doubtful = false;
  Runs runs{};
  double share = 0;  // Of the time of all its network's layers, from 0 to 1.
};

// The inferences that began in a short stretch of time.
struct Period {
  std::uint64_t start = 0;  // Of the earliest.
  Tally durations{};
};

struct NetworkSummary {
  std::string name{};  // No other network of its session has it.
  bool named = false;  // The target gave the name. Arm NN gives none.
  Runs inferences{};
  std::uint64_t unfinished = 0;        // Inferences that lack a start or an end.
  std::vector<Period> periods{};       // Of the later inferences, by time.
  std::vector<LayerSummary> layers{};  // Those that ran, the slowest first.
  bool incomplete = false;             // Its session has lost a part of its timeline.
};

struct CounterSummary {
  std::string name{};
  std::string units{};
  bool delta = false;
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
