#include "reference/trace/text.h"

#include <utf8.h>

#include <algorithm>
#include <charconv>
#include <iterator>

#include <fmt/format.h>

namespace pipecheck::trace {
namespace {

constexpr char32_t kEscapeBase = 0xf700;
constexpr char32_t kNoCharacter = 0x110000;

// Calls visit(code point, its bytes) for each character, with kNoCharacter for an invalid byte.
template <typename Visit>
void ForEachCharacter(std::string_view bytes, Visit visit) {
  const char* const end = bytes.data() + bytes.size();
  for (const char* at = bytes.data(); at != end;) {
    for (const char* const invalid = utf8::find_invalid(at, end); at != invalid;) {
      const char* const start = at;
      const char32_t code = utf8::unchecked::next(at);
      visit(code, std::string_view(start, at));
    }
    if (at != end) visit(kNoCharacter, std::string_view(at++, 1));
  }
}

// Such text, the usual kind, needs no escapes in any form.
bool IsPlainAscii(std::string_view bytes) {
  return std::ranges::all_of(bytes, [](char c) { return c >= ' ' && c <= '~'; });
}

bool IsEscapedByte(char32_t code) {
  return code >= kEscapeBase + 0x80 && code <= kEscapeBase + 0xff;
}

bool IsSafeToShow(char32_t code) {
  const auto within = [code](char32_t first, char32_t last) {
    return code >= first && code <= last;
  };
  return code >= ' ' && !within(0x7f, 0x9f) && code != 0x61c && !within(0x200e, 0x200f) &&
         !within(0x2028, 0x202e) && !within(0x2066, 0x2069) && !within(0xfffe, 0xffff) &&
         code != kNoCharacter;
}

}  // namespace

std::string Printable(std::string_view bytes) {
  if (IsPlainAscii(bytes)) return std::string(bytes);
  std::string text;
  ForEachCharacter(bytes, [&](char32_t code, std::string_view character) {
    if (IsSafeToShow(code)) {
      text += character;
    } else if (code == '\n' || code == '\t') {
      text += code == '\n' ? "\\n" : "\\t";
    } else {
      for (const char byte : character) text += fmt::format("\\x{:02x}", byte & 0xff);
    }
  });
  return text;
}

std::string EscapeBytes(std::string_view bytes) {
  if (IsPlainAscii(bytes)) return std::string(bytes);
  std::string text;
  ForEachCharacter(bytes, [&](char32_t code, std::string_view character) {
    if (code != kNoCharacter && !IsEscapedByte(code)) {
      text += character;
      return;
    }
    for (const char byte : character) {
      utf8::append(kEscapeBase + (byte & 0xff), std::back_inserter(text));
    }
  });
  return text;
}

std::string UnescapeBytes(std::string_view text) {
  if (IsPlainAscii(text)) return std::string(text);
  std::string bytes;
  ForEachCharacter(text, [&](char32_t code, std::string_view character) {
    if (IsEscapedByte(code)) {
      bytes += static_cast<char>(code - kEscapeBase);
    } else {
      bytes += character;
    }
  });
  return bytes;
}

std::string ToHex(ByteView bytes, bool spaced) {
  constexpr std::string_view kDigits =
      "0123456789abcdef";  // {fmt} parses its format for each byte.
  const std::size_t stride = spaced ? 3 : 2;
  std::string hex(stride * bytes.size(), ' ');
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    hex[stride * i] = kDigits[bytes[i] >> 4];
    hex[stride * i + 1] = kDigits[bytes[i] & 0xf];
  }
  if (spaced && !hex.empty()) hex.pop_back();
  return hex;
}

std::optional<Bytes> FromHex(std::string_view hex) {
  Bytes bytes;
  bytes.reserve(hex.size() / 2);
  for (; !hex.empty(); hex.remove_prefix(2)) {
    if (hex.front() <= ' ' && (hex = Trim(hex)).empty()) break;
    if (hex.size() < 2) return std::nullopt;
    const char* const end = hex.data() + 2;
    if (std::from_chars(hex.data(), end, bytes.emplace_back(), 16).ptr != end) return std::nullopt;
  }
  return bytes;
}

std::string_view Trim(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace pipecheck::trace
