// Recognises a file from its first bytes: those that pipecheck writes, and those that people take
// for traces.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace pipecheck::trace {

inline constexpr std::size_t kSniffSize = 4096;  // As much of a file as these functions need.

// What pipecheck writes.
enum class FileKind : std::uint8_t {
  kOther,
  kTrace,
  kWalk,
  kReport,
  kJunit,
  kReportPage,
  kBadge,
  kMarkdown,
  kKnownFailures,
  kCounterList,
  kSummaryJson,
  kSummaryCsv,
  kSummaryPage,
  kSummaryMarkdown,
  kExport,
};

FileKind KindOfFile(std::string_view start);

// For a file that is no trace: what it is, and what to do instead. Empty if it is not recognised.
std::string_view DescribeForeignFile(std::string_view start);

}  // namespace pipecheck::trace
