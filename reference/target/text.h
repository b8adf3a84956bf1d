// Text as the wire wants it.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace pipecheck::target {

// The size of a string on the wire: its length word, text, NUL and padding.
constexpr std::size_t StringSize(std::string_view text) { return 4 + (text.size() + 4) / 4 * 4; }

// 7-bit and without a NUL.
bool IsAscii(std::string_view text);
// Only letters, digits and _.
bool IsName(std::string_view text);

// Spells each other byte as \xNN, and cuts the result at `max_size`.
std::string ToAscii(std::string_view text, std::size_t max_size);

struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;
};

// Can be searched with a string_view, without allocating.
template <typename Value>
using TextMap = std::unordered_map<std::string, Value, TextHash, std::equal_to<>>;

}  // namespace pipecheck::target
