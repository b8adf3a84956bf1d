// The phrases of a summary that the terminal and the files share.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "recording/summary/summary.h"

namespace pipecheck::recording {

// "1.250 ms", or "-" for none.
std::string Milliseconds(std::optional<double> nanoseconds);
// "42.5%", or "-" for none.
std::string ShareOf(std::optional<double> share);
std::optional<double> MedianOf(const Durations& durations);

std::string TitleOf(const Session& session);
// With its device.
std::string TitleOf(const CounterSummary& counter);
// A sentence for each kind of loss.
std::vector<std::string> LossesOf(const SessionSummary& session);
// What follows a figure that a loss affects.
std::string_view MarkOf(bool incomplete);
// Its inferences in a sentence.
std::string FiguresOf(const NetworkSummary& network, const SessionSummary& session);
// Its total or its range.
std::string FiguresOf(const CounterSummary& counter);

struct Ranking {
  std::span<const LayerSummary> layers{};  // The slowest, of those whose time is their own work's.
  std::vector<std::string> remarks{};      // Sentences about the others.
};
Ranking Rank(const NetworkSummary& network, std::size_t top);

}  // namespace pipecheck::recording
