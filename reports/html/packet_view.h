// A packet's decoded fields beside its bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "reports/html/view.h"
#include "reports/verdict/outcome.h"

namespace pipecheck::reports::html {

// Both show only the start of a long packet, or with a mark the surroundings of that.
View FieldsView(const std::vector<std::string>& lines, bool at_fault,
                std::optional<std::size_t> marked_line);
// `offset` is that of the first byte in its sender's stream.
View HexView(ByteView bytes, std::uint64_t offset, const Place* mark);

}  // namespace pipecheck::reports::html
