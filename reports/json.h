// Reports and outcomes as JSON. What is read back equals what was written, whatever bytes its
// strings hold. The readers throw std::runtime_error, which names the field at fault.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "reports/verdict.h"

namespace pipecheck::reports {

inline constexpr std::uint32_t kFormatVersion = 1;

// One line, without its end.
std::string OutcomeToJson(const Outcome& outcome);
Outcome OutcomeFromJson(std::string_view json);

std::string RenderJson(const Report& report, const Verdict& verdict);
// The verdict in the file is not read: Judge gives it again. Unknown fields are ignored.
Report ReportFromJson(std::string_view json);

}  // namespace pipecheck::reports
