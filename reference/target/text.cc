#include "reference/target/text.h"

#include <algorithm>
#include <array>
#include <cstdio>

namespace pipecheck::target {
namespace {

bool IsAsciiByte(unsigned char c) { return c != 0 && c < 0x80; }

}  // namespace

bool IsAscii(std::string_view text) { return std::all_of(text.begin(), text.end(), IsAsciiByte); }

bool IsName(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
  });
}

std::string ToAscii(std::string_view text, std::size_t max_size) {
  std::string ascii;
  for (const char c : text.substr(0, max_size)) {
    if (IsAsciiByte(c)) {
      ascii += c;
    } else {
      std::array<char, 5> escape{};
      std::snprintf(escape.data(), escape.size(), "\\x%02x", static_cast<unsigned char>(c));
      ascii += escape.data();
    }
  }
  ascii.resize(std::min(ascii.size(), max_size));
  return ascii;
}

}  // namespace pipecheck::target
