// Aligned columns for a terminal.
#pragma once

#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace pipecheck::recording {

using Rows = std::vector<std::vector<std::string>>;

// `alignments` has < or > for each column. A row of one cell does not widen its column.
void PrintRows(const Rows& rows, std::string_view alignments, std::ostream& out);

}  // namespace pipecheck::recording
