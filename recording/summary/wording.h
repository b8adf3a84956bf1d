// The phrases that the terminal and the page share.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "recording/summary/comparison.h"
#include "recording/summary/summary.h"

namespace pipecheck::recording {

// "1.250 ms", or "-" for none.
std::string Milliseconds(std::optional<double> nanoseconds);
std::optional<double> MedianOf(const Durations& durations);

std::string TitleOf(const Session& session);
// A sentence for each kind of loss.
std::vector<std::string> LossesOf(const SessionSummary& session);
// What follows a figure that a loss affects.
std::string_view MarkOf(bool incomplete);
// Its inferences in a sentence.
std::string FiguresOf(const NetworkSummary& network);
// Its total or its range.
std::string FiguresOf(const CounterSummary& counter);

// "+12.0% ± 0.4", or "" if there is no percentage.
std::string PercentOf(const Change& change);
std::string_view NameOf(Change::Kind kind);
std::string_view NameOf(Gate gate);

struct GateLine {
  Gate gate;
  std::string text;
};
// A line for each network that was held against the limit. Empty without a limit.
std::vector<GateLine> GateLines(const Comparison& comparison);

}  // namespace pipecheck::recording
