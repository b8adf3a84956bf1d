// The files of `pipecheck summary` and `pipecheck compare`. docs/profiling.md describes them.
#pragma once

#include <optional>
#include <string>

#include "recording/compare/comparison.h"
#include "recording/summary/summary.h"

namespace pipecheck::recording {

std::string SummaryJson(const Summary& summary, const std::optional<Comparison>& comparison);
std::string SummaryCsv(const Summary& summary, const std::optional<Comparison>& comparison);
// These show the `top` layers of each table.
std::string SummaryPage(const Summary& summary, const std::optional<Comparison>& comparison,
                        std::size_t top);
std::string SummaryMarkdown(const Summary& summary, const std::optional<Comparison>& comparison,
                            std::size_t top);

}  // namespace pipecheck::recording
