// Any bytes as text that is safe to show or to store.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "pipecheck/wire/bytes.h"

namespace pipecheck::trace {

// One line of valid UTF-8 that a terminal or an XML parser takes as text. Control characters,
// changes of writing direction and invalid bytes become escapes such as \n and \x1b.
std::string Printable(std::string_view bytes);

// Valid UTF-8 from which UnescapeBytes gives the same bytes back. A byte b that is not part of a
// character becomes U+F700 + b, as does each byte of a character from U+F780 to U+F7FF.
std::string EscapeBytes(std::string_view bytes);
std::string UnescapeBytes(std::string_view text);

std::string ToHex(ByteView bytes, bool spaced = false);
// Takes either letter case, and spaces between bytes.
std::optional<Bytes> FromHex(std::string_view hex);

// Without the white space at either end.
std::string_view Trim(std::string_view text);

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

}  // namespace pipecheck::trace
