// Reports and outcomes as JSON. What is read back equals what was written, whatever bytes its
// strings hold. The readers throw std::runtime_error, which names the field at fault.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "reports/verdict/verdict.h"

namespace pipecheck::reports {

inline constexpr std::uint32_t kFormatVersion = 1;

// One line, without its end.
std::string OutcomeToJson(const Outcome& outcome);
Outcome OutcomeFromJson(std::string_view json);

std::string RenderJson(const Report& report, const Verdict& verdict);
// The verdict in the file is not read: Judge gives it again. Unknown fields are ignored.
Report ReportFromJson(std::string_view json);

// A sentence for each verdict that the file states otherwise than its own outcomes give it.
std::vector<std::string> StatedOtherwise(std::string_view json, const Report& report,
                                         const Verdict& verdict);

}  // namespace pipecheck::reports
