// Builds the text of a defect with the standard library alone.
#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace pipecheck::wire {

struct Hex {
  std::uint64_t value;
};

// A peer's text, in quotes and cut to a readable length.
struct Quoted {
  std::string_view text;
};

inline void AppendPiece(std::string& out, std::string_view text) { out += text; }
inline void AppendPiece(std::string& out, std::integral auto n) { out += std::to_string(n); }
inline void AppendPiece(std::string& out, Hex hex) {
  char digits[16];
  out.append("0x").append(digits, std::to_chars(digits, digits + sizeof digits, hex.value, 16).ptr);
}
inline void AppendPiece(std::string& out, Quoted quoted) {
  constexpr std::size_t kLongest = 60;
  out.append("\"").append(quoted.text.substr(0, kLongest));
  out.append(quoted.text.size() > kLongest ? "...\"" : "\"");
}

template <class... Pieces>
[[gnu::cold, gnu::noinline]] std::string Phrase(const Pieces&... pieces) {
  std::string out;
  out.reserve(128);  // Nearly all fit, and then take one allocation.
  (AppendPiece(out, pieces), ...);
  return out;
}

}  // namespace pipecheck::wire
