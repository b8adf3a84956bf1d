// The files of `pipecheck summary`. docs/profiling.md describes them.
#pragma once

#include <optional>
#include <string>

#include "recording/summary/comparison.h"
#include "recording/summary/summary.h"

namespace pipecheck::recording {

std::string SummaryJson(const Summary& summary, const std::optional<Comparison>& comparison);
std::string SummaryCsv(const Summary& summary, const std::optional<Comparison>& comparison);
std::string SummaryPage(const Summary& summary, const std::optional<Comparison>& comparison);

}  // namespace pipecheck::recording
