#include "recording/summary/table.h"

#include <algorithm>
#include <ostream>

namespace pipecheck::recording {
namespace {

// In characters.
std::size_t WidthOf(const std::string& text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; });
}

}  // namespace

void PrintRows(const Rows& rows, std::string_view alignments, std::ostream& out) {
  constexpr std::size_t kWidest = 64;
  std::vector<std::size_t> widths(alignments.size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size() && row.size() > 1; ++i)
      widths[i] = std::max(widths[i], std::min(WidthOf(row[i]), kWidest));
  }
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (widths[i] == 0 && row[i].empty()) continue;
      const std::string padding(widths[i] - std::min(widths[i], WidthOf(row[i])), ' ');
      line += "  " + (alignments[i] == '<' ? row[i] + padding : padding + row[i]);
    }
    out << line.erase(line.find_last_not_of(' ') + 1) << "\n";
  }
}

}  // namespace pipecheck::recording
