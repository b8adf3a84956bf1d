// Records as lines of JSON. docs/traces.md describes the fields.
#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

#include "reference/trace/record.h"

namespace pipecheck::trace {

class TextBuffer;

// Without the line's end.
void AppendJsonLine(const Record& record, TextBuffer& out);
std::string ToJsonLine(const Record& record);

// Throws std::runtime_error, which names the field that is missing, unknown or out of range.
// For many lines, LineParser is faster.
Record FromJsonLine(std::string_view line);

// A packet's meaning alone, from the line of somebody's decoder: other fields are ignored.
Packet PacketFromJson(const nlohmann::json& line);

// Equality in which a multiplier that is not a number equals itself.
bool SameMeaning(const Packet& a, const Packet& b);

}  // namespace pipecheck::trace
