// One JSON value, from whichever library parsed it, and the spellings in which people give numbers
// and names.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

namespace pipecheck::trace {

struct JsonListMark {};
struct JsonObjectMark {};

// An int64_t is negative. A string is valid while its document is.
using JsonValue = std::variant<std::nullptr_t, bool, std::uint64_t, std::int64_t, double,
                               std::string_view, JsonListMark, JsonObjectMark>;

// From a number, or a string in decimal or with 0x.
std::optional<std::uint64_t> AsUnsigned(const JsonValue& value);
std::optional<double> AsReal(const JsonValue& value);
// A number, or a string of decimal digits.
bool IsNumeric(const JsonValue& value);
// Its position among `names`, in any letter case.
std::optional<std::size_t> PositionAmong(std::span<const char* const> names,
                                         const JsonValue& value);

// These are for messages.
std::string OneOf(std::span<const char* const> names);
std::string Shortened(std::string_view text, std::size_t size = 60);
// Throws std::runtime_error: "uids[2]: expected a number, found true".
[[noreturn]] void RefuseValue(const std::string& path, std::string_view expected,
                              const JsonValue& found);

}  // namespace pipecheck::trace
