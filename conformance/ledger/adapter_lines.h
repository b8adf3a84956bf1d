// What the lines of the adapter protocol hold. docs/options.md describes them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "pipecheck/wire/counter_directory.h"

namespace pipecheck::conformance {

using Json = nlohmann::json;

// Its start, for a message.
std::string ShowJson(const Json& value);

// Throws NoVerdict. `problem` follows "The adapter ".
[[noreturn]] void RefuseLine(const std::string& problem, std::string_view line);

// A field that holds a whole number, or its decimal digits.
std::uint64_t WholeNumber(const Json& line, const char* field);

// How the adapter protocol describes a counter.
Json DescribeCounter(const CounterDirectory& directory, const CategoryRecord& category,
                     const CounterRecord& counter);

// A sentence on the first of `expected`'s fields that `actual` has otherwise, or nothing.
std::string Difference(const Json& expected, const Json& actual);

}  // namespace pipecheck::conformance
